"""Command: train `confirmer.onnx`."""

import torch
from torch import Tensor, nn

from indexer.faces.confirmer import CROP, FACE, OUTPUTS
from training.command import WORK, Device, Out, Seed, Steps, Work, run
from training.crop_batches import BatchSpec
from training.crop_net import CropNet, DetectorFile, face_loss, public_batches
from training.export import export
from training.layers import Residual, conv
from training.loop import Schedule, train
from training.quantise import quantise

SHARES = {
    "wider": 0.62,
    "everyday": 0.09,
    "fairface": 0.19,
    "cfp-profile": 0.03,
    "cfp-frontal": 0.01,
    "mtfl": 0.03,
    "helen": 0.015,
    "afw": 0.015,
}
BATCH_SPEC = BatchSpec(
    CROP, FACE, 64, 64, SHARES, error=0.08, levelled=False, covered=0.25, rarity=0.2, hardness=1
)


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
        "twist": _known_error(twist, true_twist),
    }


def train_confirmer(
    detector: DetectorFile,
    out: Out,
    work: Work = WORK,
    steps: Steps = 60_000,
    seed: Seed = 0,
    device: Device = None,
) -> None:
    """Train the confirmer on the labelled faces, and on the detector's mistakes."""
    batches, checkpoint = public_batches("confirmer", BATCH_SPEC, detector, work, seed)
    torch.manual_seed(seed)
    net = ConfirmerNet()
    train(net, batches, loss, Schedule(steps, seed, 2e-3, weight_decay=0.1), checkpoint, device)
    export(net, out / "confirmer.onnx")
    quantise(out / "confirmer.onnx", batches)


if __name__ == "__main__":
    run(train_confirmer)
