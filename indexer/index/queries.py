"""A reader's side of the index."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, Self, Unpack

from sqlalchemy import Row, Select, exists, select

from indexer.errors import UsageError
from indexer.index.database import Database
from indexer.index.filters import Filters, conditions
from indexer.index.schema import faces, photos, recipes
from indexer.records import Face, IndexedFace, Points, Problem, StrPath

FACE_COLUMNS = [faces.c.get(field.name, recipes.c.method) for field in fields(Face)]
MOST_ROWS = 2**63 - 1  # the largest limit that a database takes


class Index:
    """An index that a scan has made: a file or a URL; by default, the command line's."""

    def __init__(self, db: StrPath | None = None) -> None:
        self._database = Database(db, create=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def query(
        self, *, limit: int | None = None, **filters: Unpack[Filters]
    ) -> Iterator[IndexedFace]:
        """The faces that pass all the filters, by path and then from left to right."""
        query = (
            select(photos.c.path, *FACE_COLUMNS)
            .select_from(faces.join(photos).join(recipes))
            .where(*conditions(filters))
            .order_by(photos.c.path, faces.c.id)
        )
        return map(_face, self._rows(_limited(query, limit)))

    def paths(self, *, limit: int | None = None, **filters: Unpack[Filters]) -> Iterator[Path]:
        """The photos with a face that passes all the filters, each once. `limit` counts photos."""
        matching = select(faces.c.photo_id).where(*conditions(filters))
        query = select(photos.c.path).where(photos.c.id.in_(matching)).order_by(photos.c.path)
        return (_path(path) for (path,) in self._rows(_limited(query, limit)))

    def methods(self) -> set[str]:
        """The methods that analysed the photos."""
        used = exists().where(photos.c.recipe_id == recipes.c.id)
        return {method for (method,) in self._rows(select(recipes.c.method).where(used))}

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


def _face(row: Sequence[Any]) -> IndexedFace:
    path, *plain, points, residual = row
    values: list[Any] = [*plain, points and Points.of(points), residual]
    return IndexedFace(*values, path=_path(path))


def _limited(query: "Select[*tuple[Any, ...]]", limit: int | None) -> "Select[*tuple[Any, ...]]":
    if limit is None:
        return query
    if limit < 0:
        raise UsageError(f"The limit must be 0 or more, not {limit}.")
    return query.limit(min(limit, MOST_ROWS))
