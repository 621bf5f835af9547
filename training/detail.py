"""Command: train `detail.onnx`."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

from indexer.faces.quality_nets import DETAIL_OUTPUTS, PATCH
from training.command import WORK, Device, Out, Seed, Steps, Work, run
from training.crop_net import CropNet
from training.data.faces import label_files
from training.detail_batches import BLURRED, EYES, GRADED_FACES, DetailBatches
from training.label_quality import GRADES_FILE
from training.layers import Residual, conv
from training.loop import Schedule
from training.recipe import Recipe, build

# WIDER calls a face blurred from about this much blur, in a patch's pixels; and how quickly, in
# logits for each doubling, that grows likelier.
WIDER_BLURRED, STEEPNESS = 1.75, 3.5


class DetailNetModule(CropNet):
    outputs, side = DETAIL_OUTPUTS, PATCH

    def __init__(self) -> None:
        body = nn.Sequential(
            conv(1, 16, 4, stride=2),
            conv(16, 32, stride=2),
            Residual(32),
            conv(32, 48, stride=2),
            conv(48, 48),
            conv(48, 96, 4, pad=0),
        )
        super().__init__(body, 96, 3)

    def forward(self, grey: Tensor) -> tuple[Tensor, ...]:
        given = self.numbers(grey)
        return given[:, :1], given[:, 1:2], given[:, 2:]


def loss(blur: Tensor, is_open: Tensor, visible: Tensor, *labels: Tensor) -> dict[str, Tensor]:
    true_blur, grades, states = labels
    graded = blur[BLURRED:-EYES].reshape(GRADED_FACES, -1).mean(dim=1)
    doublings = (graded - math.log(WIDER_BLURRED)) / math.log(2)
    known = states[:, 0].isfinite()
    return {
        "blur": 2 * smooth_l1_loss(blur[:BLURRED, 0], true_blur, beta=0.1),
        "grade": 0.7
        * binary_cross_entropy_with_logits(STEEPNESS * doublings, (grades > 0).float()),
        "open": binary_cross_entropy_with_logits(is_open[-EYES:, 0][known], states[known, 0]),
        "visible": 0.5 * binary_cross_entropy_with_logits(visible[-EYES:, 0], states[:, 1]),
    }


def train_detail_net(
    out: Out, work: Work = WORK, steps: Steps = 11_500, seed: Seed = 0, device: Device = None
) -> None:
    """Train the net that reads blur and eyes, on what `training.label_quality` gathered."""
    torch.manual_seed(seed)
    inputs = [*label_files(work), work / GRADES_FILE]
    recipe = Recipe("detail", DetailBatches(work), loss, Schedule(steps, seed, 3e-3), inputs)
    build(DetailNetModule(), recipe, None, out, work, device)


if __name__ == "__main__":
    run(train_detail_net)
