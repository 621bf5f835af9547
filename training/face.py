"""Command: train `face.onnx`."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from indexer.faces.face_net import CROP, FACE, OUTPUTS
from training.command import WORK, Device, Freeze, MinedFrom, Out, Seed, Start, Steps, Work, run
from training.crop_batches import BatchSpec
from training.crop_net import CropNet, face_loss, public_batches
from training.data.faces import label_files
from training.layers import Residual, conv
from training.loop import Schedule
from training.recipe import Recipe, build

SHARES = {
    "fairface": 0.37,
    "wider": 0.33,
    "pitched": 0.08,
    "everyday": 0.03,
    "cfp-profile": 0.06,
    "cfp-frontal": 0.01,
    "mtfl": 0.08,
    "helen": 0.02,
    "afw": 0.02,
}
BATCH_SPEC = BatchSpec(
    crop=CROP,
    face=FACE,
    faces=98,
    non_faces=27,
    wrong_way_up=3,
    shares=SHARES,
    error=0.035,
    any_roll=0,
    covered=0.07,
    rarity=0.5,
    hardness=2,
)


class FaceNetModule(CropNet):
    outputs, side = OUTPUTS, CROP

    def __init__(self) -> None:
        body = nn.Sequential(
            conv(1, 16, 4, stride=2),
            conv(16, 32, stride=2),
            Residual(32),
            conv(32, 64, stride=2),
            Residual(64),
            conv(64, 128, stride=2),
            Residual(128),
            conv(128, 96, stride=2),
            conv(96, 192, pad=0),
        )
        super().__init__(body, 192, 20)
        start = torch.zeros(20)
        start[[1, 5, 19]] = torch.tensor([1, 1, -2.0])  # a frontal head, and an error of 8°
        self.head.bias = nn.Parameter(start)

    def forward(self, grey: Tensor) -> tuple[Tensor, ...]:
        given = self.numbers(grey)
        # Two columns of the rotation, made orthonormal by Gram-Schmidt, give the third.
        right = normalize(given[:, 1:4])
        down = normalize(given[:, 4:7] - right * (right * given[:, 4:7]).sum(1, keepdim=True))
        rotation = torch.stack([right, down, torch.linalg.cross(right, down)], dim=2)
        return given[:, :1], rotation, given[:, 7:19].reshape(-1, 6, 2), given[:, 19:]


def loss(
    logit: Tensor, rotation: Tensor, points: Tensor, error: Tensor, *labels: Tensor
) -> dict[str, Tensor]:
    *_, true_rotation, true_points, trust = labels
    faces = len(trust)
    known = true_rotation[:, 0, 0].isfinite()
    # The chord between two rotations: for small turns, the angle in radians.
    chord = (rotation[:faces] - true_rotation.nan_to_num()).flatten(1).norm(dim=1) / math.sqrt(2)
    surprise = chord.detach() * torch.exp(-error[:faces, 0]) + error[:faces, 0]
    misplaced = (points[:faces] - true_points.nan_to_num()).abs().sum(dim=2)
    count = known.sum().clamp(min=1)
    return {
        "face": face_loss(logit, faces),
        "rotation": 10 * (chord * known).sum() / count,
        "points": 10 * (misplaced * trust).mean(),
        "error": 0.1 * (surprise * known).sum() / count,
    }


def train_face_net(
    mined_from: MinedFrom,
    out: Out,
    start: Start = None,
    freeze: Freeze = 0,
    work: Work = WORK,
    steps: Steps = 12_000,
    seed: Seed = 0,
    device: Device = None,
) -> None:
    """Train the face net on the labelled faces, and on the detector's mistakes."""
    batches, mistakes = public_batches(BATCH_SPEC, mined_from, work)
    torch.manual_seed(seed)
    recipe = Recipe(
        "face", batches, loss, Schedule(steps, seed, 1.5e-3), [mistakes, *label_files(work)]
    )
    build(FaceNetModule().freeze(freeze), recipe, start and start / "face.onnx", out, work, device)


if __name__ == "__main__":
    run(train_face_net)
