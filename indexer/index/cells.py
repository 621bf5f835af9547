"""The grid of yaw and pitch by which faces are filed, so that one B-tree can search all angles.

A search lists the cells that it touches, and reads a range of roll from each.
"""

import math

from indexer.index.ranges import Bounds
from indexer.index.schema import QUATERNION
from indexer.pose.quaternion import quaternion

SIDE = 5  # degrees. Smaller cells waste less on a narrow search, and make a wide one list more.
LAST_COLUMN, LAST_ROW = 180 // SIDE, 90 // SIDE  # either way from the cell that is centred on zero
NO_ANGLE = 49  # the column of faces with no yaw, and the row of those with no pitch


def _step(angle: float | None, last: int) -> int:
    return NO_ANGLE if angle is None else math.floor(max(-last, min(angle / SIDE + 0.5, last)))


def _number(column: int, row: int) -> int:
    return 100 * (column + 50) + row + 50


def cell_of(yaw: float | None, pitch: float | None) -> int:
    return _number(_step(yaw, LAST_COLUMN), _step(pitch, LAST_ROW))


def centre(cell: int) -> tuple[int | None, int | None]:
    """Its yaw and its pitch."""
    yaw, pitch = (None if n - 50 == NO_ANGLE else (n - 50) * SIDE for n in divmod(cell, 100))
    return yaw, pitch


def search_columns(yaw: float | None, pitch: float | None, roll: float | None) -> dict[str, object]:
    """What is stored beside a face's angles."""
    turn = (
        [None] * 4 if yaw is None or pitch is None or roll is None else quaternion(yaw, pitch, roll)
    )
    return dict(zip(QUATERNION, turn, strict=True), cell=cell_of(yaw, pitch))


def cells_within(yaw: Bounds | None, pitch: Bounds | None) -> set[int]:
    """Those that can hold a face in these ranges. None takes in the faces that lack the angle."""
    rows = _steps(pitch, LAST_ROW)
    return {_number(column, row) for column in _steps(yaw, LAST_COLUMN) for row in rows}


def _steps(ends: Bounds | None, last: int) -> list[int]:
    if ends is None:
        return [*range(-last, last + 1), NO_ANGLE]
    return [*range(_step(ends[0], last), _step(ends[1], last) + 1)]
