"""Writes a query's rows to stdout as they come. Each writer returns how many there were."""

import csv
import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import fields
from itertools import chain
from pathlib import Path

from indexer.cli.terminal import printable, say
from indexer.records import Face, IndexedFace, Points

CSV_HEADER = (
    "path",
    *(field.name for field in fields(Face) if field.name != "points"),
    *(f"{name}_{axis}" for name in Points._fields for axis in "xy"),
)
TABLE_ROW = "{:>6} {:>6} {:>6} {:>5} {:>6} {:>5} {:>5} {:>5} {:>5}  {}"


def _row(face: IndexedFace) -> dict[str, object]:
    points = face.points and face.points._asdict()
    return {"path": None} | vars(face) | {"path": str(face.path), "points": points}


def _lines(lines: Iterable[str], end: str = "\n") -> int:
    return sum(sys.stdout.write(line + end) > 0 for line in lines)


def write_table(faces: Iterable[IndexedFace]) -> int:
    count = 0
    for count, face in enumerate(faces, 1):
        if count == 1:
            print(TABLE_ROW.format("yaw", "pitch", "roll", "±", "score", *"xywh", "path"))
        degrees = face.yaw, face.pitch, face.roll, face.uncertainty
        angles = ("-" if angle is None else f"{angle:.1f}" for angle in degrees)
        box = face.x, face.y, face.w, face.h
        print(TABLE_ROW.format(*angles, f"{face.score:.2f}", *box, printable(face.path)))
    return count


def write_jsonl(faces: Iterable[IndexedFace]) -> int:
    return _lines(json.dumps(_row(face)) for face in faces)


def write_json(faces: Iterable[IndexedFace]) -> int:
    sys.stdout.write("[")
    rows = (f"{',' if n else ''}\n{json.dumps(_row(face))}" for n, face in enumerate(faces))
    count = _lines(rows, end="")
    print("\n]" if count else "]")
    return count


def write_csv(faces: Iterable[IndexedFace]) -> int:
    # A path is absolute and always quoted, so no spreadsheet finds a formula in it.
    writer = csv.writer(sys.stdout, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    show = printable if sys.stdout.isatty() else str
    print(",".join(CSV_HEADER))
    count = 0
    for face in faces:
        *plain, points, residual, path = vars(face).values()
        places = chain(*points) if points else [None] * 2 * len(Points._fields)
        writer.writerow([show(path), *plain, residual, *places])
        count += 1
    return count


def write_paths(paths: Iterable[Path], print0: bool) -> int:
    if print0 and not sys.stdout.isatty():
        return _lines(map(str, paths), end="\0")
    return _lines(map(printable if sys.stdout.isatty() else _one_line, paths))


def _one_line(path: Path) -> str:
    """A line break in a name would make two paths of it, and the second could be any file's."""
    if "\n" not in str(path) and "\r" not in str(path):
        return str(path)
    say(f"The line break in {path} is written as an escape. --print0 gives exact names.")
    return printable(path)


FACE_WRITERS: dict[str, Callable[[Iterable[IndexedFace]], int]] = {
    "table": write_table,
    "json": write_json,
    "jsonl": write_jsonl,
    "csv": write_csv,
}
