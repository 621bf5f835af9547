"""What every method gives for a face."""

import math
from dataclasses import dataclass

import numpy as np

from indexer.arrays import Floats
from indexer.faces import boxes
from indexer.faces.finder import Detection
from indexer.media.photo import Photo
from indexer.methods.triangle.search import Search
from indexer.records import Face


@dataclass(frozen=True)
class Reading:
    face: Face
    refusal: str | None = None  # why it has no angle
    search: Search | None = None  # the triangle method's stages, if it searched the face
    fitted_xy: Floats | None = None  # (5, 2): where the pso method's shape puts the points


def whole_boxes(photo: Photo, detections: list[Detection]) -> list[list[int]]:
    """Each one's x, y, w and h, in whole pixels of the full-size photo."""
    found = np.array([each.box_xywh for each in detections]).reshape(-1, 4)
    full_size = (found * (*photo.scale, *photo.scale)).round()
    return boxes.clip(full_size, photo.width, photo.height).astype(int).tolist()


def score(logit: float) -> float:
    return round(1 / (1 + math.exp(-logit)), 4)


def tidy(number: float) -> float:
    """Rounded as it is printed, so that a range's ends mean what they seem to; and never -0.0."""
    return round(float(number), 1) + 0.0
