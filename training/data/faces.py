"""Each labelled face, with its photo: what the confirmer and the face net learn from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from indexer.arrays import Floats, Pixels
from indexer.errors import UsageError
from indexer.pose.convention import to_rotation
from training.data.scenes import SCENES_FILE, Scene, read_scenes
from training.data.store import grey_photos

FACES_FILE = "faces.npz"


@dataclass(frozen=True)
class FaceLabels:
    """One row for each face of each scene, in order. What is not known is NaN."""

    angles: Floats  # (n, 3)
    points_xy: Floats  # (n, 6, 2)
    trust: Floats  # (n, 6): how much each point counts in the loss

    def save(self, file: Path) -> None:
        np.savez(file, **vars(self))


class Corpus:
    def __init__(self, scenes: list[Scene], photos: list[Pixels], labels: FaceLabels) -> None:
        self.scenes, self.photos, self.labels = scenes, photos, labels
        self.owners = np.repeat(np.arange(len(scenes)), [len(scene.faces) for scene in scenes])
        self.boxes_xywh = np.concatenate([scene.faces for scene in scenes])
        self.sources = [scenes[owner].source for owner in self.owners]
        self.rotations = to_rotation(labels.angles)

    @classmethod
    def load(cls, work: Path) -> "Corpus":
        scenes, file = read_scenes(work / SCENES_FILE), work / FACES_FILE
        labels = FaceLabels(**np.load(file)) if file.is_file() else None
        if labels is None or len(labels.angles) != sum(len(scene.faces) for scene in scenes):
            raise UsageError(f"{file} is absent or stale. Run `python -m training.label_faces`.")
        return cls(scenes, grey_photos([scene.path for scene in scenes], work), labels)
