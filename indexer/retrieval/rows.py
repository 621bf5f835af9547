"""A face as a row of plain values, for JSON and CSV."""

import csv
from collections.abc import Callable
from dataclasses import fields
from itertools import chain
from pathlib import Path
from typing import Any, TextIO, TypeAlias

from indexer.records import Face, IndexedFace, Points

Row: TypeAlias = dict[str, Any]

FACE_KEYS = [field.name for field in fields(Face) if field.name != "points"]
KEYS = ["path", *FACE_KEYS, "mirrored", "distance", "points"]
POINT_COLUMNS = [f"{name}_{axis}" for name in Points._fields for axis in "xy"]


def row_of(found: IndexedFace | Path) -> Row:
    """A photo alone has null for all but its path."""
    if isinstance(found, Path):
        return dict.fromkeys(KEYS) | {"path": str(found)}
    row = {key: getattr(found, key) for key in KEYS}
    return row | {"path": str(found.path), "points": found.points and found.points._asdict()}


def csv_writer(file: TextIO, *first_columns: str) -> Callable[[Row], object]:
    """Writes the header, and returns what writes a row."""
    names = [*first_columns, *KEYS[:-1]]
    file.write(",".join(names + POINT_COLUMNS) + "\n")
    # Each name starts with a slash or a digit and is quoted, so no spreadsheet finds a formula.
    writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)

    def write(row: Row) -> object:
        points = chain(*row["points"].values()) if row["points"] else [None] * len(POINT_COLUMNS)
        return writer.writerow([*(row[name] for name in names), *points])

    return write
