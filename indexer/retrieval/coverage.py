"""How faces are spread over yaw and pitch."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from indexer.index import counts
from indexer.index.cells import centre
from indexer.index.database import Database
from indexer.index.filters import Selection

BIN = 15  # degrees: an odd number of the index's cells, so that both grids are centred on zero
COUNTED_POSES = ["frontal", "three-quarter", "profile", "up", "down", "passport"]


class Bin(NamedTuple):
    """Named by its centre. The last in each direction also holds all that lies beyond it."""

    yaw: int
    pitch: int | None  # None for faces that have only a yaw


YAWS, PITCHES = range(-90, 91, BIN), range(60, -61, -BIN)  # as a map shows them


def bin_of(cell: int) -> Bin | None:
    """None for the faces that have no angle."""
    yaw, pitch = centre(cell)
    if yaw is None:
        return None
    return Bin(_nearest(yaw, YAWS), None if pitch is None else _nearest(pitch, PITCHES))


def _nearest(angle: int, centres: range) -> int:
    return min(centres, key=lambda middle: abs(middle - angle))


def binned(by_cell: dict[int, int]) -> dict[Bin, int]:
    counts: Counter[Bin] = Counter()
    for cell, count in sorted(by_cell.items()):
        if place := bin_of(cell):
            counts[place] += count
    return dict(counts)


@dataclass(frozen=True)
class Stats:
    faces: int  # that pass the filters
    photos_with_them: int
    poses: dict[str, int]
    coverage: dict[Bin, int]  # of the faces that have an angle
    # These four count all the photos, or all those of the folder that was asked for.
    photos: int
    faceless: int
    problems: int
    missing: int


def gather_stats(database: Database, selection: Selection) -> Stats:
    by_cell = counts.faces_by_cell(database, selection)
    poses = counts.faces_by_pose(database, selection, COUNTED_POSES)
    photos = counts.photos_with_faces(database, selection)
    states = counts.photos_by_state(database, selection)
    return Stats(sum(by_cell.values()), photos, poses, binned(by_cell), *states)


def shown_pitches(coverage: dict[Bin, int]) -> list[int | None]:
    """A map's rows. It has one for the faces with no pitch only if there are any."""
    return [*PITCHES, *{place.pitch for place in coverage} & {None}]


def short_count(count: int) -> str:
    """In at most four characters."""
    for unit, size in (("M", 10**6), ("k", 10**3)):
        if count >= 0.9995 * size:
            return f"{count / size:.{1 if count < 9.95 * size else 0}f}{unit}"
    return str(count)
