"""What a query may ask of a face and of its photo, and the SQL for it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, TypedDict

from sqlalchemy import ColumnElement, case, false, or_

from indexer.errors import UsageError
from indexer.index.ranges import Bounds, Range, bounds
from indexer.index.regions import Box, named_pose, within
from indexer.index.rows import at_or_inside
from indexer.index.schema import MISSING, faces, photos
from indexer.records import StrPath


class Filters(TypedDict, total=False):
    """None is no filter. A face that lacks an angle or an uncertainty passes no filter on it."""

    yaw: Range | None
    pitch: Range | None
    roll: Range | None
    pose: str | None  # a name, such as "profile-left"
    mirror: bool  # also the faces whose mirror image passes
    max_uncertainty: float | None  # degrees
    min_size: float | None  # the box's longer side, in pixels
    under: StrPath | None  # a folder
    faces: Range | int | None  # how many the photo has
    missing: bool  # the photos that are gone, in place of those that are there


@dataclass(frozen=True)
class Selection:
    """Filters, checked and ready for SQL."""

    plain: list[Box]  # a face passes if it lies in any of these
    mirror: bool
    max_uncertainty: float | None
    min_size: float | None
    under: str | None
    face_count: Bounds | None
    missing: bool

    @classmethod
    def of(cls, filters: Mapping[str, Any]) -> "Selection":
        """From `Filters`, as Python, the command line or a URL gave them."""
        if unknown := filters.keys() - Filters.__optional_keys__:
            known = ", ".join(Filters.__annotations__)
            raise UsageError(f"There is no filter {min(unknown)!r}. Choose from: {known}.")
        given = {angle: filters.get(angle) for angle in Box._fields}
        box = Box(*(None if ends is None else bounds(angle, ends) for angle, ends in given.items()))
        pose, under, count = filters.get("pose"), filters.get("under"), filters.get("faces")
        if under == "":  # as an unset variable gives
            raise UsageError("The folder to search under is empty text. Give its path.")
        if isinstance(count, Integral | str) and str(count).strip().isdecimal():
            count = f"{count}..{count}"
        return cls(
            [box] if pose is None else [box & part for part in named_pose(pose)],
            bool(filters.get("mirror")),
            _not_negative("The most uncertainty", filters.get("max_uncertainty")),
            _not_negative("The least size", filters.get("min_size")),
            None if under is None else os.path.realpath(os.path.expanduser(under)),
            None if count is None else bounds("faces", count, "0, 1, 2..5 or 3.."),
            bool(filters.get("missing")),
        )

    @property
    def mirrored(self) -> list[Box]:
        return [box.mirrored() for box in self.plain] if self.mirror else []

    @property
    def boxes(self) -> list[Box]:
        return self.plain + self.mirrored

    @property
    def by_pose(self) -> bool:
        return self.plain != [Box()]

    @property
    def by_face(self) -> bool:
        """Whether it asks anything of a face, and not only of its photo."""
        return self.by_pose or self.max_uncertainty is not None or self.min_size is not None

    @property
    def faceless(self) -> bool:
        """Whether it asks for the photos with no face, and only those."""
        return self.face_count is not None and self.face_count[1] < 1 and not self.by_face

    @property
    def takes_faceless(self) -> bool:
        """Whether a list of photos has those with no face too."""
        from_zero = self.face_count[0] <= 0 if self.face_count else self.missing
        return from_zero and not self.by_face

    def is_mirrored(self) -> ColumnElement[bool]:
        """Of a face that passes: whether only its mirror image does."""
        return case((within(self.plain), False), else_=True) if self.mirror else false()

    def of_faces(self) -> list[ColumnElement[bool]]:
        found = [within(self.boxes)]
        if self.max_uncertainty is not None:
            found.append(faces.c.uncertainty <= self.max_uncertainty)
        if self.min_size is not None:
            found.append(or_(faces.c.w >= self.min_size, faces.c.h >= self.min_size))
        return found

    def of_places(self) -> list[ColumnElement[bool]]:
        """The conditions on a photo that an index serves."""
        found = [MISSING if self.missing else ~photos.c.missing]
        if self.under is not None:
            found.append(at_or_inside(photos.c.path, self.under))
        return found

    def of_photos(self) -> list[ColumnElement[bool]]:
        counted = [photos.c.face_count.between(*self.face_count)] if self.face_count else []
        return self.of_places() + counted

    def conditions(self) -> list[ColumnElement[bool]]:
        """All of them, for faces joined to their photos."""
        return self.of_faces() + self.of_photos()


def _not_negative(name: str, number: float | None) -> float | None:
    if number is not None and not (
        isinstance(number, Real) and number >= 0
    ):  # so that NaN fails too
        raise UsageError(f"{name} must be 0 or more, not {number!r}.")
    return None if number is None else float(number)
