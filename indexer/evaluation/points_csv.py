"""Reads a CSV of eye and mouth points: what the eye and mouth nets learn from and are tried on."""

import csv
import io
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from indexer.arrays import Floats
from indexer.errors import UnreadablePhotoError, UsageError
from indexer.photos.decode import Photo, read_photo

COLUMNS = ("path", "left_eye_x", "left_eye_y", "right_eye_x", "right_eye_y", "mouth_x", "mouth_y")
LEAST_SPAN = 4  # pixels, between the eyes and from their line to the mouth


@dataclass(frozen=True)
class MarkedFace:
    path: Path
    points_xy: Floats  # (3, 2): the eye on the head's left as seen, the other eye, the mouth
    origin: str  # the file and line, for messages


def read_points(file: Path) -> list[MarkedFace]:
    try:
        text = file.read_text("utf-8-sig")
        faces = [_face(file, line, cells) for line, cells in _rows(file, text)]
    except (UnicodeDecodeError, csv.Error) as error:
        raise UsageError(f"{file} is not a CSV file in UTF-8. Save it as that. ({error})") from None
    if not faces:
        raise UsageError(f"{file} has no rows under its header.")
    return faces


def with_photos(faces: list[MarkedFace]) -> Iterator[tuple[MarkedFace, Photo]]:
    """Each face with its full-size photo, which is read once for a run of rows."""
    path, photo = None, None
    for face in faces:
        if photo is None or face.path != path:
            try:
                path, photo = face.path, read_photo(face.path)
            except UnreadablePhotoError as error:
                raise UsageError(f"{face.origin}: {error}") from None
        if (face.points_xy < 0).any() or (face.points_xy > (photo.width, photo.height)).any():
            raise UsageError(
                f"{face.origin}: a point lies outside the photo, which is "
                f"{photo.width} x {photo.height} pixels when upright."
            )
        yield face, photo


def _rows(file: Path, text: str) -> Iterator[tuple[int, list[str]]]:
    """The line number of each row under the header, and its cells in the order of `COLUMNS`."""
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        for header in reader:
            names = [re.sub(r"[\s-]+", "_", name.strip().lower()) for name in header]
            if set(COLUMNS) <= set(names):
                break
        else:
            continue
        if twice := [name for name in COLUMNS if names.count(name) > 1]:
            raise UsageError(f"{file} has two columns named {twice[0]}.")
        for row in reader:
            cells = [cell.strip() for cell in row] + [""] * (len(names) - len(row))
            if any(cells[len(names) :]):
                raise UsageError(
                    f"{file}, line {reader.line_num}, has more cells than the header. "
                    f"Put quotes around a cell that holds {delimiter!r}."
                )
            if any(cells) and row != header:
                yield reader.line_num, [cells[names.index(name)] for name in COLUMNS]
        return
    raise UsageError(f"{file} needs a header row with these columns: {', '.join(COLUMNS)}")


def _face(file: Path, line: int, cells: list[str]) -> MarkedFace:
    origin = f"{file}, line {line}"
    if not cells[0]:
        raise UsageError(f"{origin}: the path is empty.")
    numbers = [_number(origin, *cell) for cell in zip(COLUMNS[1:], cells[1:], strict=True)]
    points = np.reshape(numbers, (3, 2))
    left, right, mouth = points @ [1, 1j]
    span = abs(right - left)
    depth = ((mouth - left) / (right - left)).imag * span if span else 0
    if min(span, abs(depth)) < LEAST_SPAN:
        raise UsageError(
            f"{origin}: the points are under {LEAST_SPAN} pixels apart, or on one line. "
            "Give pixels, not fractions of the photo."
        )
    # People differ on whose left is meant. The mouth lies below the eyes, which settles it.
    return MarkedFace(file.parent / cells[0], points if depth > 0 else points[[1, 0, 2]], origin)


def _number(origin: str, column: str, cell: str) -> float:
    if re.fullmatch(r"[1-9]\d?,\d{3}", cell):
        raise UsageError(
            f"{origin}: in {column}, the comma of {cell} may mark decimals or thousands. "
            f"Write {cell.replace(',', '.')} or {cell.replace(',', '')}."
        )
    try:
        if math.isfinite(number := float(cell.replace(",", "."))):
            return number
    except ValueError:
        pass
    raise UsageError(f"{origin}: {column} must be a number of pixels, not {cell!r}.")
