"""Command: train `detector.onnx`."""

import torch
from torch import Tensor, nn
from torchvision.ops import sigmoid_focal_loss

from indexer.faces.detector import OUTPUTS, PAD_TO
from training.command import WORK, Device, Out, Seed, Start, Steps, Work, run
from training.data.faces import Corpus, label_files, label_folders
from training.detector_batches import BATCH, EITHER, FACE, DetectorBatches
from training.export import Exportable
from training.layers import Residual, centred, conv
from training.loop import Schedule
from training.recipe import Recipe, build


class DetectorNet(Exportable):
    """Plain convolutions down to stride 32, and a feature pyramid back up to stride 8."""

    outputs, side, any_size = OUTPUTS, 4 * PAD_TO, True

    def __init__(self) -> None:
        super().__init__()
        self.to_8 = nn.Sequential(conv(1, 16, 6, 4), conv(16, 32, stride=2), Residual(32))
        self.to_16 = nn.Sequential(conv(32, 64, stride=2), Residual(64))
        self.to_32 = nn.Sequential(conv(64, 96, stride=2), Residual(96), conv(96, 64, 1, pad=0))
        self.at_16 = conv(64, 64)
        self.narrow = conv(64, 32, 1, pad=0)
        self.at_8 = conv(32, 32)
        self.fine, self.coarse = nn.Conv2d(32, 5, 1), nn.Conv2d(64, 5, 1)
        for head in (self.fine, self.coarse):
            nn.init.normal_(head.weight, std=0.01)
            head.bias = nn.Parameter(torch.tensor([-4.0, 0, 0, 0, 0]))  # few cells hold a face
        self.enlarge = nn.Upsample(scale_factor=2)

    def forward(self, grey: Tensor) -> tuple[Tensor, Tensor]:
        at_8 = self.to_8(centred(grey))
        at_16 = self.to_16(at_8)
        at_16 = self.at_16(at_16 + self.enlarge(self.to_32(at_16)))
        at_8 = self.at_8(at_8 + self.enlarge(self.narrow(at_16)))
        return self.fine(at_8), self.coarse(at_16)


def loss(fine: Tensor, coarse: Tensor, *grids: Tensor) -> dict[str, Tensor]:
    given = torch.cat([fine.flatten(2), coarse.flatten(2)], dim=2)
    wanted = torch.cat([grid.flatten(2) for grid in grids], dim=2)
    kind, weight = wanted[:, 0], wanted[:, 5]
    scores = sigmoid_focal_loss(given[:, 0], (kind == FACE).float(), alpha=-1, gamma=1)
    misplaced = (given[:, 1:] - wanted[:, 1:5]).abs().sum(dim=1)
    return {
        "score": (scores * (kind != EITHER)).sum() / (4 * BATCH),
        "box": (misplaced * weight).sum() / weight.sum().clamp(min=1),
    }


def train_detector(
    out: Out,
    start: Start = None,
    work: Work = WORK,
    steps: Steps = 7_500,
    seed: Seed = 0,
    device: Device = None,
) -> None:
    """Train the detector on the labelled scenes."""
    corpus = Corpus.load(*label_folders(work))
    batches = DetectorBatches(corpus.scenes, corpus.photos)
    torch.manual_seed(seed)
    recipe = Recipe("detector", batches, loss, Schedule(steps, seed, 2e-3), label_files(work))
    build(DetectorNet(), recipe, start and start / "detector.onnx", out, work, device)


if __name__ == "__main__":
    run(train_detector)
