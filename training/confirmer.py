"""Command: train `screener.onnx` or `confirmer.onnx`, which have the same layers."""

from dataclasses import replace
from typing import Literal

import torch
from torch import Tensor, nn

from indexer.faces.confirmer import CROP, FACE, OUTPUTS
from training.command import WORK, Device, Freeze, MinedFrom, Out, Seed, Start, Steps, Work, run
from training.crop_batches import BatchSpec
from training.crop_net import CropNet, face_loss, public_batches
from training.data.faces import label_files
from training.layers import Residual, conv
from training.loop import Schedule
from training.recipe import Recipe, build

SHARES = {
    "wider": 0.6,
    "everyday": 0.07,
    "pitched": 0.06,
    "fairface": 0.16,
    "cfp-profile": 0.04,
    "cfp-frontal": 0.01,
    "mtfl": 0.03,
    "helen": 0.015,
    "afw": 0.015,
}
SCREENER_SPEC = BatchSpec(
    crop=CROP,
    face=FACE,
    faces=72,
    non_faces=56,
    shares=SHARES,
    error=0.07,
    any_roll=0.33,
    covered=0.2,
    rarity=0.2,
    hardness=1.3,
)
CONFIRMER_SPEC = replace(
    SCREENER_SPEC, faces=64, non_faces=64, error=0.06, any_roll=0, hardness=0.7, min_hard_side=40
)
# Each net's batches and rate. The confirmer's task is near to that of the net that it starts from.
LESSONS = {"screener": (SCREENER_SPEC, 3e-3), "confirmer": (CONFIRMER_SPEC, 1.5e-3)}


class ConfirmerNet(CropNet):
    outputs, side = OUTPUTS, CROP

    def __init__(self) -> None:
        body = nn.Sequential(
            conv(1, 16, 4, stride=2),
            conv(16, 32, stride=2),
            Residual(32),
            conv(32, 64, stride=2),
            Residual(64),
            conv(64, 96, stride=2),
            conv(96, 96),
            conv(96, 128, pad=0),
        )
        super().__init__(body, 128, 8)

    def forward(self, grey: Tensor) -> tuple[Tensor, ...]:
        given = self.numbers(grey)
        return given[:, :1], given[:, 1:5], given[:, 5:6], given[:, 6:]


def _known_error(given: Tensor, wanted: Tensor) -> Tensor:
    """The faces' mean absolute error, to which a NaN label adds nothing."""
    errors = (given[: len(wanted)] - wanted.nan_to_num()).abs()
    return (errors * wanted.isfinite()).sum() / len(wanted)


def loss(
    logit: Tensor, box: Tensor, turn: Tensor, twist: Tensor, *labels: Tensor
) -> dict[str, Tensor]:
    true_box, true_turn, true_twist, *_ = labels
    return {
        "face": 4 * face_loss(logit, len(true_box)),
        "box": 1.5 * _known_error(box, true_box),
        "turn": _known_error(turn, true_turn),
        "twist": 1.5 * _known_error(twist, true_twist),
    }


def train_confirmer(
    name: Literal["screener", "confirmer"],
    mined_from: MinedFrom,
    out: Out,
    start: Start = None,
    freeze: Freeze = 0,
    work: Work = WORK,
    steps: Steps = 12_500,
    seed: Seed = 0,
    device: Device = None,
) -> None:
    """Train either net on the labelled faces, and on the detector's mistakes."""
    spec, rate = LESSONS[name]
    batches, mistakes = public_batches(spec, mined_from, work)
    torch.manual_seed(seed)
    recipe = Recipe(
        name, batches, loss, Schedule(steps, seed, rate), [mistakes, *label_files(work)]
    )
    net = ConfirmerNet().freeze(freeze)
    build(net, recipe, start and start / f"{name}.onnx", out, work, device)


if __name__ == "__main__":
    run(train_confirmer)
