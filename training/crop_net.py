"""What the confirmer and the face net share: their head, face loss and batches."""

from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from training.crop_batches import BatchSpec, CropBatches
from training.data.faces import FACES_FILE, Corpus
from training.data.mistakes import false_proposals
from training.data.scenes import SCENES_FILE
from training.export import Exportable
from training.loop import checkpoint_file

DetectorFile = Annotated[
    Path, typer.Option(exists=True, dir_okay=False, help="The detector whose mistakes to learn.")
]


class CropNet(Exportable):
    """Convolutions down to one cell, then one linear layer."""

    def __init__(self, body: nn.Sequential, features: int, numbers: int) -> None:
        super().__init__()
        self.body, self.head = body, nn.Conv2d(features, numbers, 1)
        nn.init.normal_(self.head.weight, std=0.005)

    def numbers(self, grey: Tensor) -> Tensor:
        # Each crop is standardised, so that neither exposure nor skin tone sets its contrast.
        level = grey.float() - grey.float().mean(dim=(2, 3), keepdim=True)
        features = self.body(level / (level.abs().mean(dim=(2, 3), keepdim=True) + 2))
        with torch.autocast(grey.device.type, enabled=False):  # bfloat16 is too coarse for angles
            given: Tensor = self.head(features.float())
        return given.flatten(1)


def face_loss(logit: Tensor, faces: int) -> Tensor:
    """The first `faces` rows of a batch are faces, and the rest are not."""
    is_face = (torch.arange(len(logit), device=logit.device) < faces).float()
    return binary_cross_entropy_with_logits(logit[:, 0], is_face)


def public_batches(
    name: str, spec: BatchSpec, detector: Path, work: Path, seed: int
) -> tuple[CropBatches, Path]:
    """Batches of the labelled public data, and the checkpoint of a run on them."""
    corpus = Corpus.load(work)
    inputs = [work / SCENES_FILE, work / FACES_FILE, detector]
    mistakes = checkpoint_file(work, "mistakes", inputs).with_suffix(".npy")
    if not mistakes.exists():
        np.save(mistakes, false_proposals(detector, corpus))
    return CropBatches(spec, corpus, np.load(mistakes)), checkpoint_file(work, name, inputs, seed)
