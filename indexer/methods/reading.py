"""What every method gives for a face."""

import math
from dataclasses import dataclass

import numpy as np

from indexer.arrays import Floats
from indexer.faces import boxes
from indexer.faces.triangle_search import Search
from indexer.photos.photo import Photo
from indexer.records import Face


@dataclass(frozen=True)
class Reading:
    face: Face
    refusal: str | None = None  # why it has no angle
    search: Search | None = None  # the triangle method's stages, if it searched the face
    fitted_xy: Floats | None = None  # (5, 2): where the pso method's shape puts the points


def bare_face(photo: Photo, box_xywh: Floats, logit: float, method: str) -> Face:
    """A face with no angle yet, its box in whole pixels of the full-size photo."""
    full_size = (box_xywh * np.tile(photo.scale, 2)).round()
    x, y, w, h = map(int, boxes.clip(full_size[None], photo.width, photo.height)[0])
    return Face(
        x, y, w, h, None, None, None, None, method, round(1 / (1 + math.exp(-logit)), 4), None
    )


def tidy(number: float) -> float:
    """Rounded as it is printed, so that a range's ends mean what they seem to; and never -0.0."""
    return round(float(number), 1) + 0.0
