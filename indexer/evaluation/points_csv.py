"""Faces with marked eyes and mouth: what the eye and mouth nets learn from, and are tried on."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

from indexer.arrays import Floats
from indexer.errors import UsageError
from indexer.evaluation.label_csv import LabelRow, labelled_photo, read_rows
from indexer.media.photo import Photo

COLUMNS = ("right_eye_x", "right_eye_y", "left_eye_x", "left_eye_y", "mouth_x", "mouth_y")
MIN_SPAN = 4  # pixels, between the eyes and from their line to the mouth


@dataclass(frozen=True)
class MarkedFace:
    path: Path
    points_xy: Floats  # (3, 2): the subject's right eye, the left eye, the front of the lips
    origin: str  # where the marks came from, for messages


def read_points(file: Path) -> list[MarkedFace]:
    return [_marked_face(row) for row in read_rows(file, COLUMNS)]


def with_photos(faces: list[MarkedFace]) -> Iterator[tuple[MarkedFace, Photo]]:
    """Each face with its full-size photo, which is read once for a run of rows."""
    for path, run in groupby(faces, key=lambda face: face.path):
        same = list(run)
        photo = labelled_photo(path, same[0].origin)
        for face in same:
            if (face.points_xy < 0).any() or (face.points_xy > (photo.width, photo.height)).any():
                raise UsageError(
                    f"{face.origin}: a point lies outside the photo, which is "
                    f"{photo.width} x {photo.height} pixels when upright."
                )
            yield face, photo


def _marked_face(row: LabelRow) -> MarkedFace:
    points = np.reshape(row.numbers(COLUMNS), (3, 2))
    first, second, mouth = points @ [1, 1j]
    span = abs(second - first)
    depth = ((mouth - first) / (second - first)).imag * span if span else 0
    if min(span, abs(depth)) < MIN_SPAN:
        raise UsageError(
            f"{row.origin}: the points are under {MIN_SPAN} pixels apart, or on one line. "
            "Leave out profiles and tiny faces, and give pixels, not fractions of the photo."
        )
    # People differ on whose left is meant. The mouth lies below the eyes, which settles it.
    return MarkedFace(row.path, points if depth > 0 else points[[1, 0, 2]], row.origin)
