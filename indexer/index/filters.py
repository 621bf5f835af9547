"""What a query may ask of a face, and the SQL for it."""

from typing import TypedDict

from sqlalchemy import ColumnElement, or_

from indexer.errors import UsageError
from indexer.index.ranges import Range, bounds
from indexer.index.schema import faces


class Filters(TypedDict, total=False):
    """None is no filter. A face that lacks an angle or an uncertainty passes no filter on it."""

    yaw: Range | None
    pitch: Range | None
    roll: Range | None
    max_uncertainty: float | None  # degrees
    min_size: float | None  # the box's longer side, in pixels


def conditions(filters: Filters) -> list[ColumnElement[bool]]:
    if unknown := filters.keys() - Filters.__optional_keys__:
        known = ", ".join(Filters.__annotations__)
        raise UsageError(f"There is no filter {min(unknown)!r}. Choose from: {known}.")
    ranges = {"yaw": filters.get("yaw"), "pitch": filters.get("pitch"), "roll": filters.get("roll")}
    found: list[ColumnElement[bool]] = [
        faces.c[angle].between(*bounds(angle, given))
        for angle, given in ranges.items()
        if given is not None
    ]
    if (most := filters.get("max_uncertainty")) is not None:
        found.append(faces.c.uncertainty <= _not_negative("The most uncertainty", most))
    if (least := filters.get("min_size")) is not None:
        least = _not_negative("The least size", least)
        found.append(or_(faces.c.w >= least, faces.c.h >= least))
    return found


def _not_negative(name: str, number: float) -> float:
    if not number >= 0:  # so that NaN fails too
        raise UsageError(f"{name} must be 0 or more, not {number}.")
    return float(number)
