"""What the confirmer and the face net share: their head, face loss and batches."""

from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from indexer.faces.finder import FINDER_FILES
from training.crop_batches import BatchSpec, CropBatches
from training.data.faces import Corpus, label_files, label_folders
from training.data.mistakes import Mistakes, find_mistakes
from training.export import Exportable
from training.loop import checkpoint_file

MAX_CONTRAST = 4.0  # in mean deviations of a crop's core; a bright background is clipped to it


class CropNet(Exportable):
    """Convolutions down to one cell, then one linear layer."""

    def __init__(self, body: nn.Sequential, features: int, numbers: int) -> None:
        super().__init__()
        self.body, self.head = body, nn.Conv2d(features, numbers, 1)
        nn.init.normal_(self.head.weight, std=0.005)

    def freeze(self, blocks: int) -> Self:
        """Keep the body's first blocks as they are. They cost most, and have least to learn."""
        self.body[:blocks].requires_grad_(False)
        return self

    def numbers(self, grey: Tensor) -> Tensor:
        features = self.body(standardised(grey))
        with torch.autocast(grey.device.type, enabled=False):  # bfloat16 is too coarse for angles
            given: Tensor = self.head(features.float())
        return given.flatten(1)


def face_loss(logit: Tensor, faces: int) -> Tensor:
    """The first `faces` rows of a batch are faces, and the rest are not."""
    is_face = (torch.arange(len(logit), device=logit.device) < faces).float()
    return binary_cross_entropy_with_logits(logit[:, 0], is_face)


def standardised(grey: Tensor) -> Tensor:
    """Each crop, by the levels of its core: so exposure, skin and background matter little."""
    margin = grey.shape[2] // 4
    core = grey[:, :, margin:-margin, margin:-margin].float()
    mean = core.mean(dim=(2, 3), keepdim=True)
    deviation = (core - mean).abs().mean(dim=(2, 3), keepdim=True)
    return ((grey.float() - mean) / (1.25 * deviation + 1)).clamp(-MAX_CONTRAST, MAX_CONTRAST)


def public_batches(spec: BatchSpec, mined_from: Path, work: Path) -> tuple[CropBatches, Path]:
    """Batches of the labelled public data, and the file of the mistakes in them."""
    corpus = Corpus.load(*label_folders(work))
    finders = [mined_from / name for name in FINDER_FILES]
    file = checkpoint_file(work, "mistakes", label_files(work) + finders).with_suffix(".npz")
    if not file.exists():
        np.savez(file, **vars(find_mistakes(mined_from, corpus)))
    return CropBatches(spec, corpus, Mistakes(**np.load(file))), file
