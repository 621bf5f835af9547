"""Checks a query's filters, and turns them into SQL. `indexer/fields.py` declares them."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, TypedDict

from sqlalchemy import ColumnElement, case, false, or_

from indexer.errors import UsageError
from indexer.fields import FIELDS, FILTERS, Check, Filter, Home, stored_in
from indexer.index.database import Database
from indexer.index.places import at_or_inside, has_links_out, linked_from
from indexer.index.ranges import Bounds, Range, bounds
from indexer.index.regions import Box, Region, named_pose
from indexer.index.rows import COLUMNS
from indexer.index.schema import MISSING, files
from indexer.paths import Speller
from indexer.records import StrPath

OF_PHOTOS = {field.name for field in stored_in(Home.MEDIA)}


class Filters(TypedDict, total=False):
    """The filters' types, for callers' type checkers. None is no filter."""

    yaw: Range | None
    pitch: Range | None
    roll: Range | None
    pose: str | Iterable[str] | None
    upright: bool
    mirror: bool
    max_uncertainty: float | None
    min_size: float | None
    under: StrPath | Iterable[StrPath] | None
    faces: Range | int | None
    missing: bool


@dataclass(frozen=True)
class Selection:
    """Filters, checked and ready for SQL. A face that lacks a field passes no filter on it."""

    region: Region
    mirror: bool
    ranges: dict[str, Bounds]  # by the name of a field
    under: tuple[str, ...]
    missing: bool
    through_links: bool = False  # links lead out of the folders of `under`
    photo_ids: list[int] | None = None

    @classmethod
    def of(cls, filters: Mapping[str, Any]) -> "Selection":
        """The selection for `Filters`, as Python, the command line or a URL gave them."""
        if unknown := filters.keys() - FILTERS.keys():
            known = ", ".join(FILTERS)
            raise UsageError(f"There is no filter {min(unknown)!r}. Choose from: {known}.")
        given = {name: value for name, value in filters.items() if value is not None}
        ranges = {
            field.name: _bounds(field.filter, given[field.filter.name])
            for field in FIELDS
            if field.filter and field.filter.check is not Check.OWN and field.filter.name in given
        }
        folders = _several(given, "under")
        if "" in folders:  # as an unset variable gives
            raise UsageError("`under` is empty text. Give a folder's path.")
        return cls(
            region=_region(given),
            mirror=bool(given.get("mirror")),
            ranges=ranges,
            under=tuple(map(Speller().real_path, folders)),
            missing=bool(given.get("missing")),
        )

    def with_links_of(self, database: Database) -> "Selection":
        """The same selection, with `under` following the links that this index knows."""
        return replace(self, through_links=bool(self.under) and has_links_out(database, self.under))

    @property
    def regions(self) -> list[Region]:
        return [self.region, self.region.mirrored()] if self.mirror else [self.region]

    @property
    def by_pose(self) -> bool:
        return self.region.boxes != [Box()]

    @property
    def by_face(self) -> bool:
        """Whether it asks anything of a face, and not only of its photo."""
        return self.by_pose or not self.ranges.keys() <= OF_PHOTOS

    @property
    def by_file(self) -> bool:
        """Whether it can pass one copy of a photo that is there, and not another."""
        return bool(self.under) or self.missing or self.photo_ids is not None

    @property
    def only_faceless(self) -> bool:
        """Whether it asks for the photos with no face, and only those."""
        count = self.ranges.get("face_count")
        return count is not None and count[1] < 1 and not self.by_face

    @property
    def takes_faceless(self) -> bool:
        """Whether a list of photos has those with no face too."""
        count = self.ranges.get("face_count")
        return (count[0] <= 0 if count else self.missing) and not self.by_face

    def is_mirrored(self) -> ColumnElement[bool]:
        """Whether a face that passes does so only as its mirror image."""
        return case((self.region.holds(), False), else_=True) if self.mirror else false()

    def of_faces(self) -> list[ColumnElement[bool]]:
        in_region = or_(*(region.holds() for region in self.regions))
        return [in_region, *self._in_ranges(self.ranges.keys() - OF_PHOTOS)]

    def of_media(self) -> list[ColumnElement[bool]]:
        return self._in_ranges(self.ranges.keys() & OF_PHOTOS)

    def of_files(self) -> list[ColumnElement[bool]]:
        found = [MISSING if self.missing else ~files.c.missing, *self.in_folders()]
        return found if self.photo_ids is None else [*found, files.c.id.in_(self.photo_ids)]

    def in_folders(self) -> list[ColumnElement[bool]]:
        if not self.under:
            return []
        inside = at_or_inside(files.c.path, *self.under)
        return [inside | linked_from(self.under, self.missing) if self.through_links else inside]

    def conditions(self) -> list[ColumnElement[bool]]:
        """All the conditions, for faces joined to their media and their files."""
        return self.of_faces() + self.of_media() + self.of_files()

    def _in_ranges(self, names: set[str]) -> list[ColumnElement[bool]]:
        return [_in_range(COLUMNS[name], *self.ranges[name]) for name in sorted(names)]


def _in_range(column: ColumnElement[Any], low: float, high: float) -> ColumnElement[bool]:
    if high == math.inf:
        return column >= low
    return column <= high if low == -math.inf else column.between(low, high)


def _bounds(declared: Filter, value: Any) -> Bounds:  # noqa: ANN401
    if declared.check is Check.RANGE:
        return bounds(declared.name, value)
    if declared.check is Check.COUNT:
        is_number = isinstance(value, Integral | str) and str(value).strip().isdecimal()
        return bounds(
            declared.name, f"{value}..{value}" if is_number else value, "0, 1, 2..5 or 3.."
        )
    if not (isinstance(value, Real) and float(value) >= 0):  # so that NaN fails too
        raise UsageError(f"`{declared.name}` must be 0 or more, not {value!r}.")
    number = float(value)
    return (number, math.inf) if declared.check is Check.AT_LEAST else (-math.inf, number)


def _region(given: Mapping[str, Any]) -> Region:
    box = Box(*(bounds(angle, given[angle]) if angle in given else None for angle in Box._fields))
    poses = [part for name in _several(given, "pose") for part in named_pose(name)] or [Box()]
    if given.get("upright"):
        return Region(Box(), [box & part for part in poses])
    return Region(box, poses)


def _several(given: Mapping[str, Any], name: str) -> list[str]:
    """The values of a repeatable filter, which may have been given one value or several."""
    if name not in given:
        return []
    value = given[name]
    values = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if not values or not all(isinstance(each, str | os.PathLike) for each in values):
        raise UsageError(f"`{name}` must be text, or a list of one or more, not {value!r}.")
    return [*map(os.fspath, values)]
