"""A reader's side of the index."""

import os
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any, Self

from sqlalchemy import ColumnElement, Row, Select, select

from indexer.errors import UsageError
from indexer.index.database import Database
from indexer.index.ranges import Range, bounds
from indexer.index.schema import faces, photos, recipes
from indexer.records import Face, IndexedFace, Problem, StrPath

FACE_COLUMNS = [faces.c.get(field.name, recipes.c.method) for field in fields(Face)]
MOST_ROWS = 2**63 - 1  # the largest limit that a database takes


class Index:
    """An index that a scan has made: a file or a URL; by default, the command line's.

    A range is `(low, high)` or `"low..high"`, in degrees. It includes both ends, and either may be
    None or left out. A face that lacks an angle is in no range of it.
    """

    def __init__(self, db: StrPath | None = None) -> None:
        self._database = Database(db, create=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def query(
        self,
        *,
        yaw: Range | None = None,
        pitch: Range | None = None,
        roll: Range | None = None,
        limit: int | None = None,
    ) -> Iterator[IndexedFace]:
        """The faces within all the ranges, by path and then from left to right."""
        query = (
            select(photos.c.path, *FACE_COLUMNS)
            .select_from(faces.join(photos).join(recipes))
            .where(*_within(yaw=yaw, pitch=pitch, roll=roll))
            .order_by(photos.c.path, faces.c.id)
        )
        rows = self._rows(_limited(query, limit))
        return (IndexedFace(*row[1:], path=_path(row[0])) for row in rows)  # type: ignore[misc]

    def paths(
        self,
        *,
        yaw: Range | None = None,
        pitch: Range | None = None,
        roll: Range | None = None,
        limit: int | None = None,
    ) -> Iterator[Path]:
        """The photos that have a face within all the ranges, each once. `limit` counts photos."""
        matching = select(faces.c.photo_id).where(*_within(yaw=yaw, pitch=pitch, roll=roll))
        query = select(photos.c.path).where(photos.c.id.in_(matching)).order_by(photos.c.path)
        return (_path(path) for (path,) in self._rows(_limited(query, limit)))

    def problems(self) -> Iterator[Problem]:
        """The files that could not be read, by path."""
        query = select(photos.c.path, photos.c.problem, photos.c.retry)
        rows = self._rows(query.where(photos.c.problem.is_not(None)).order_by(photos.c.path))
        return (Problem(_path(path), cause, retry) for path, cause, retry in rows)

    def _rows(self, query: "Select[*tuple[Any, ...]]") -> "Iterator[Row[*tuple[Any, ...]]]":
        with self._database.reading() as connection:
            yield from connection.execute(query.execution_options(yield_per=1000))


def _path(stored: bytes) -> Path:
    return Path(os.fsdecode(stored))


def _within(**ranges: Range | None) -> list[ColumnElement[bool]]:
    return [
        faces.c[angle].between(*bounds(angle, given))
        for angle, given in ranges.items()
        if given is not None
    ]


def _limited(query: "Select[*tuple[Any, ...]]", limit: int | None) -> "Select[*tuple[Any, ...]]":
    if limit is None:
        return query
    if limit < 0:
        raise UsageError(f"The limit must be 0 or more, not {limit}.")
    return query.limit(min(limit, MOST_ROWS))
