"""Command: train `confirmer.onnx`."""

from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from indexer.faces.confirmer import CROP, OUTPUTS
from indexer.faces.detector import Detector
from training.command import WORK, Device, Out, Seed, Steps, Work, run
from training.confirmer_batches import FACES, ConfirmerBatches, false_proposals
from training.data.scenes import read_scenes
from training.data.store import grey_photos
from training.export import export
from training.label_poses import read_poses
from training.layers import Residual, conv
from training.loop import Schedule, checkpoint_file, train


class ConfirmerNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv(1, 16, 4, stride=2),
            conv(16, 32, stride=2),
            Residual(32),
            conv(32, 64, stride=2),
            Residual(64),
            conv(64, 96, stride=2),
            conv(96, 96),
            conv(96, 128, pad=0),
            nn.Flatten(),
        )
        self.head = nn.Linear(128, 8)
        nn.init.normal_(self.head.weight, std=0.01)

    def forward(self, grey: Tensor) -> tuple[Tensor, ...]:
        # Each crop is standardised, so that neither exposure nor skin tone sets its contrast.
        level = grey.float() - grey.float().mean(dim=(2, 3), keepdim=True)
        standard = level / (level.abs().mean(dim=(2, 3), keepdim=True) + 2)
        given = self.head(self.body(standard))
        return given[:, :1], given[:, 1:5], given[:, 5:6], given[:, 6:]


def _known_error(given: Tensor, wanted: Tensor) -> Tensor:
    """The faces' mean absolute error, to which a NaN label adds nothing."""
    return ((given[:FACES] - wanted.nan_to_num()).abs() * wanted.isfinite()).sum() / FACES


def loss(logit: Tensor, *pairs: Tensor) -> dict[str, Tensor]:
    is_face = (torch.arange(len(logit), device=logit.device) < FACES).float()
    box, turn, across = map(_known_error, pairs[:3], pairs[3:])
    return {
        "face": 2 * binary_cross_entropy_with_logits(logit[:, 0], is_face),
        "box": box,
        "turn": turn,
        "across": across / 2,
    }


def train_confirmer(
    detector: Annotated[Path, typer.Option(exists=True, help="The detector.onnx to correct.")],
    out: Out,
    work: Work = WORK,
    steps: Steps = 50_000,
    seed: Seed = 0,
    device: Device = None,
) -> None:
    """Train the confirmer on the labelled scenes, and on the detector's mistakes there."""
    scenes = read_scenes(work / "scenes.jsonl")
    poses, photos = read_poses(work, scenes), grey_photos([scene.path for scene in scenes], work)
    inputs = [work / "scenes.jsonl", work / "poses.npy", detector]
    checkpoint = checkpoint_file(work, "confirmer", inputs, seed)
    mistakes = checkpoint.with_suffix(".npy")
    if not mistakes.exists():
        np.save(mistakes, false_proposals(Detector(detector), scenes, photos))
    batches = ConfirmerBatches(scenes, photos, poses, np.load(mistakes))
    torch.manual_seed(seed)
    net = ConfirmerNet()
    train(net, batches, loss, Schedule(steps, seed, 3e-3, weight_decay=0.1), checkpoint, device)
    export(net, out / "confirmer.onnx", OUTPUTS, (CROP, CROP))


if __name__ == "__main__":
    run(train_confirmer)
