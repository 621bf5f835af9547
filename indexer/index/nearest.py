"""Ranks faces by the angle between their rotation and a given one. The ranking is exact.

It reads the pose index in widening shells around that rotation, each sorted by the database.
"""

import heapq
import math
from collections.abc import Iterator
from itertools import islice
from typing import Any, TypeAlias

from sqlalchemy import ColumnElement, false, func, literal, select, true

from indexer.index.database import Database
from indexer.index.filters import Selection
from indexer.index.queries import indexed_face, select_faces
from indexer.index.ranges import Bounds
from indexer.index.regions import Box, cells_of, filed_in, within
from indexer.index.schema import QUATERNION, faces, photos
from indexer.pose.quaternion import quaternion
from indexer.records import IndexedFace

Angles: TypeAlias = tuple[float, float, float]
Ranked: TypeAlias = Iterator[tuple[tuple[float, int], IndexedFace]]

# Degrees. A step is small enough that, even at the edge of a dense part, a shell holds few faces.
# What lies beyond the last is sorted in one go.
RADII = (0.5, 0.9, 1.5, 2.5, 4, 6, 9, 12, 15, 19, 23, 27, 32, 38, 45, 53, 62, 72)
FEW_PHOTOS = 1000  # their faces are sorted in one go
SLACK = 1e-6  # degrees, so that rounding drops no face at a shell's edge


def nearest(
    database: Database, selection: Selection, target: Angles, limit: int | None
) -> Iterator[IndexedFace]:
    few = database.count(select(photos.c.id).where(*selection.of_places()), FEW_PHOTOS) < FEW_PHOTOS
    search = _Search(database, selection, () if few else RADII, limit)
    if not selection.mirror:
        streams = [search.around(target, selection.plain, true(), false())]
    else:
        # A face is listed once: as it is or mirrored, whichever passes the filters and is nearer.
        opposite = -target[0], target[1], -target[2]
        nearer = _closeness(target) >= _closeness(opposite)
        passes, passes_mirrored = within(selection.plain), within(selection.mirrored)
        streams = [
            search.around(target, selection.plain, nearer | ~passes_mirrored, false()),
            search.around(opposite, selection.mirrored, ~nearer | ~passes, true()),
        ]
    return (face for _, face in islice(heapq.merge(*streams, key=lambda pair: pair[0]), limit))


class _Search:
    def __init__(
        self, database: Database, selection: Selection, radii: tuple[float, ...], limit: int | None
    ) -> None:
        self._database, self._selection = database, selection
        self._radii, self._limit = radii, limit

    def around(
        self,
        target: Angles,
        boxes: list[Box],
        also: ColumnElement[bool],
        mirrored: ColumnElement[bool],
    ) -> Ranked:
        closeness = _closeness(target)
        allowed = cells_of(boxes) if self._selection.by_pose else None
        wanted = within(boxes), also, *self._selection.conditions()
        query = select_faces(mirrored).add_columns(closeness).limit(self._limit)
        query = query.order_by(closeness.desc(), faces.c.id)
        inner = 2.0
        for radius in (*self._radii, None):
            if radius is None:
                shell = query.where(closeness < inner, *wanted)
            else:
                outer, bounding = math.cos(math.radians(radius) / 2), _bounding(target, radius)
                cells = cells_of(bounding) if allowed is None else cells_of(bounding) & allowed
                near = filed_in(cells, bounding), closeness >= outer, closeness < inner
                shell, inner = query.where(*near, *wanted), outer
            for *row, cosine in self._database.rows(shell):
                face = indexed_face(row, round(2 * math.degrees(math.acos(min(cosine, 1))), 2))
                yield (-cosine, face.id), face


def _closeness(target: Angles) -> ColumnElement[Any]:
    """The cosine of half the angle to a face's rotation; null if that is not known."""
    w, x, y, z = (
        faces.c[n] * literal(q) for n, q in zip(QUATERNION, quaternion(*target), strict=True)
    )
    return func.abs(w + x + y + z)


def _bounding(target: Angles, radius: float) -> list[Box]:
    """Boxes that hold every rotation within `radius` of the target, whose pitch is within 90°.

    Yaw and pitch are the longitude and latitude of the nose. Roll and pitch are those of the
    image's vertical, as the head sees it. A turn moves neither direction by more than its angle.
    """
    (yaw, pitch, roll), radius = target, radius + SLACK
    reach = 180.0  # around a pole
    if abs(pitch) + radius < 90:
        reach = math.degrees(
            math.asin(math.sin(math.radians(radius)) / math.cos(math.radians(pitch)))
        )
    pitches = pitch - radius, pitch + radius
    return [Box(y, pitches, r) for y in _arcs(yaw, reach) for r in _arcs(roll, reach)]


def _arcs(centre: float, reach: float) -> list[Bounds]:
    """One range, or two where it wraps past 180°."""
    arcs = ((centre + turn - reach, centre + turn + reach) for turn in (-360, 0, 360))
    return [(low, high) for low, high in arcs if low <= 180 and high >= -180]
