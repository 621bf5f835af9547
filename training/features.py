"""Command: train `eye.onnx` or `mouth.onnx` from a CSV of points."""

from pathlib import Path
from typing import Annotated, Literal

import torch
import typer
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from indexer.evaluation.points_csv import read_points
from indexer.methods.triangle.features import EYE, FEATURES, MOUTH, PEAK_RADIUS, Feature
from indexer.methods.triangle.portrait import SIDE
from training.command import WORK, Device, Out, Seed, Steps, Work, run
from training.export import Exportable, export
from training.feature_batches import FeatureBatches
from training.layers import centred, conv
from training.loop import Schedule, checkpoint_file, train

# After a first 5 x 3 layer, these dilations (down, across) make the net see exactly its patch.
DILATIONS = {EYE: ((1, 2), (1, 2), (2, 4)), MOUTH: ((1, 2), (2, 4), (2, 8))}
RESPONSE_RADIUS = 3.2  # pixels from the feature at which the wanted chance has fallen to a third


class PatchNet(Exportable):
    """Scores a patch. Having no padding and no stride, it scores all of an image's at once."""

    def __init__(self, feature: Feature) -> None:
        super().__init__()
        self.outputs, self.side, self.any_size = (feature.name,), SIDE, True
        widths = (16, 32, 32, 48)
        self.body = nn.Sequential(
            conv(1, widths[0], (3, 5), pad=0),
            *(
                conv(widths[n], widths[n + 1], pad=0, dilation=dilation)
                for n, dilation in enumerate(DILATIONS[feature])
            ),
            conv(widths[-1], 32, 1, pad=0),
            nn.Conv2d(32, 1, 1),
        )

    def forward(self, grey: Tensor) -> tuple[Tensor]:
        return (self.body(centred(grey)),)


def loss(logits: Tensor, places_xy: Tensor) -> dict[str, Tensor]:
    """Teaches each patch its class, and the map to have its centroid on the feature."""
    rows, columns = (torch.arange(n, device=logits.device) + 0.5 for n in logits.shape[2:])
    cells = torch.stack(torch.meshgrid(columns, rows, indexing="xy"))
    offsets = cells - places_xy[..., None, None]  # (n, k, 2, rows, columns)
    distance = offsets.square().sum(dim=2).amin(dim=1, keepdim=True).sqrt()
    wanted = torch.exp(-((distance / RESPONSE_RADIUS) ** 4))
    classes = binary_cross_entropy_with_logits(logits, wanted, 1 + 4 * wanted)
    size = places_xy.new_tensor([len(columns), len(rows)])
    whole = ((places_xy > PEAK_RADIUS - 1) & (places_xy < size - PEAK_RADIUS + 1)).all(dim=2)
    mass = logits.sigmoid() * (offsets.abs().amax(dim=2) < PEAK_RADIUS + 0.5)
    centroid = (mass[:, :, None] * offsets).sum((3, 4)) / (mass.sum((2, 3))[..., None] + 1e-4)
    misplaced = (centroid.abs().sum(dim=2) * whole).sum() / whole.sum().clamp(min=1)
    return {"class": 5 * classes, "place": misplaced / 2}


def train_feature(
    name: Annotated[Literal["eye", "mouth"], typer.Argument(help="Which net to train.")],
    points: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="CSV of points.")],
    out: Out,
    work: Work = WORK,
    steps: Steps = 8_000,
    seed: Seed = 0,
    device: Device = None,
) -> None:
    """Train the eye net or the mouth net. docs/training.md describes the CSV."""
    feature = FEATURES[name]
    batches = FeatureBatches(feature, read_points(points))
    checkpoint = checkpoint_file(work, name, [points], seed)
    torch.manual_seed(seed)
    net = PatchNet(feature)
    train(net, batches, loss, Schedule(steps, seed, 4e-3), checkpoint, device)
    export(net, out / f"{name}.onnx")


if __name__ == "__main__":
    run(train_feature)
