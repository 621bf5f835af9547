"""Ranks faces by the angle between their rotation and a given one. The ranking is exact.

It reads the pose index in widening shells around that rotation, each sorted by the database.
"""

import heapq
import math
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeAlias

from sqlalchemy import ColumnElement, func, literal, select, true

from indexer.index.database import Database, Query
from indexer.index.filters import Selection
from indexer.index.queries import SELECT_FACES
from indexer.index.ranges import Bounds
from indexer.index.regions import Box, Region, cells_of, filed_in, turned_within, within
from indexer.index.rows import indexed_face
from indexer.index.schema import QUATERNION, TURNED, faces, files
from indexer.pose.quaternion import quaternion
from indexer.records import IndexedFace

Angles: TypeAlias = tuple[float, float, float]
Ranked: TypeAlias = Iterator[tuple[tuple[float, int], IndexedFace]]

# Degrees. A step is small enough that, even at the edge of a dense part, a shell holds few faces.
# What lies beyond the last is sorted in one go.
RADII = (0.5, 0.9, 1.5, 2.5, 4, 6, 9, 12, 15, 19, 23, 27, 32, 38, 45, 53, 62, 72)
# The faces of so few photos are sorted in one go. Past a small library, it grows as its root.
FEW_PHOTOS, SMALL_LIBRARY = 1000, 10_000
SLACK = 1e-6  # degrees, so that rounding drops no face at a shell's edge


def nearest(
    database: Database, selection: Selection, target: Angles, limit: int | None
) -> Iterator[IndexedFace]:
    few = _passes_few_photos(database, selection)
    search = _Search(database, selection, () if few else RADII, limit)
    if not selection.mirror:
        streams = search.around(target, selection.region, true(), mirrored=False)
    else:
        # A face is listed once: as it is or mirrored, whichever passes the filters and is nearer.
        opposite = -target[0], target[1], -target[2]
        nearer = _closeness(target) >= _closeness(opposite)
        plain, mirrored = selection.regions
        streams = [
            *search.around(
                target, plain, plain.holds() & (nearer | ~mirrored.holds()), mirrored=False
            ),
            *search.around(
                opposite, mirrored, mirrored.holds() & (~nearer | ~plain.holds()), mirrored=True
            ),
        ]
    return (face for _, face in islice(heapq.merge(*streams, key=lambda pair: pair[0]), limit))


def _passes_few_photos(database: Database, selection: Selection) -> bool:
    """The smaller the share that passes, the more the shells read before they find enough."""
    limit = FEW_PHOTOS
    if selection.by_file:
        total = database.fetch(select(func.max(files.c.id)))[0][0] or 0
        limit = round(FEW_PHOTOS * math.sqrt(max(total / SMALL_LIBRARY, 1)))
    photos = select(files.c.id).where(*selection.of_files(), *selection.in_file_indexes())
    return database.count(photos, limit) < limit


class _Search:
    def __init__(
        self, database: Database, selection: Selection, radii: tuple[float, ...], limit: int | None
    ) -> None:
        self._database, self._selection = database, selection
        self._radii, self._limit = radii, limit

    def around(
        self,
        target: Angles,
        region: Region,
        also: ColumnElement[bool],
        mirrored: bool,
    ) -> list[Ranked]:
        """The faces in the region, as one or two streams that each start with the nearest."""
        closeness = _closeness(target)
        query = SELECT_FACES.add_columns(closeness)
        query = query.order_by(closeness.desc(), faces.c.id, files.c.id).limit(self._limit)
        query = query.where(also, *self._selection.conditions())
        if not self._radii:
            query = query.where(*self._selection.in_file_indexes())
        if not (region.by_upright and self._radii):
            return [self._ranked(self._shells(query, target, region), mirrored)]
        # The pose index can't tell where the turned faces of a named pose lie, but their own can.
        turned = select(faces.c.id).where(turned_within(region.upright)).correlate(None)
        others = query.where(within(region.boxes), ~TURNED)
        return [
            self._ranked(self._shells(others, target, region), mirrored),
            self._ranked([query.where(faces.c.id.in_(turned))], mirrored),
        ]

    def _shells(self, query: Query, target: Angles, region: Region) -> Iterator[Query]:
        allowed = cells_of(region.boxes) if self._selection.by_pose else None
        closeness, inner = _closeness(target), 2.0
        for radius in self._radii:
            outer, bounding = math.cos(math.radians(radius) / 2), _bounding(target, radius)
            cells = cells_of(bounding) if allowed is None else cells_of(bounding) & allowed
            if cells:
                yield query.where(filed_in(cells, bounding), closeness >= outer, closeness < inner)
            inner = outer
        yield query.where(closeness < inner)

    def _ranked(self, queries: Iterable[Query], mirrored: bool) -> Ranked:
        for row in chain.from_iterable(map(self._database.rows, queries)):
            cosine = row[-1]
            face = indexed_face(
                row, mirrored, round(2 * math.degrees(math.acos(min(cosine, 1))), 2)
            )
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
