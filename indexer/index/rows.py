"""Between the records and the rows that hold them."""

import os
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from sqlalchemy import ColumnElement, and_, or_

from indexer.index.cells import search_columns
from indexer.index.schema import faces, recipes
from indexer.records import Face, Points

FACE_COLUMNS = [faces.c.get(field.name, recipes.c.method) for field in fields(Face)]
STORED_FIELDS = [field.name for field in fields(Face) if field.name in faces.c]


def face_row(face: Face, photo_id: int) -> dict[str, object]:
    row = {name: getattr(face, name) for name in STORED_FIELDS}
    return row | search_columns(face.yaw, face.pitch, face.roll) | {"photo_id": photo_id}


def face_values(row: Sequence[Any]) -> list[Any]:
    """`Face`'s arguments, from a row of `FACE_COLUMNS`."""
    *plain, points, residual = row
    return [*plain, points and Points.of(points), residual]


def storable(cause: str) -> str:
    """A cause may quote a damaged file's bytes, which a database would refuse as text."""
    return cause.encode(errors="replace").decode().replace("\0", "?")


def at_or_inside(path: ColumnElement[bytes], place: str) -> ColumnElement[bool]:
    """A range of bytes, so that no character of the name is a pattern, and an index serves it."""
    name, start = os.fsencode(place), os.fsencode(os.path.join(place, ""))
    end = start[:-1] + bytes([start[-1] + 1])
    return and_(path >= name, path < end, or_(path == name, path >= start))
