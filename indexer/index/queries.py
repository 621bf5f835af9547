"""Lists the faces and the photos that pass a selection."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, case, false, select

from indexer.errors import UsageError
from indexer.index.database import Database, Query
from indexer.index.filters import Selection
from indexer.index.regions import cells_of, filed_in, within
from indexer.index.rows import FACE_COLUMNS, face_values
from indexer.index.schema import faces, photos, recipes, unreachable
from indexer.records import Analysis, IndexedFace, Problem

SORTS: dict[str, ColumnElement[Any]] = {
    "path": photos.c.path,
    **{name: faces.c[name] for name in ("yaw", "pitch", "roll", "uncertainty", "score")},
    "size": case((faces.c.w > faces.c.h, faces.c.w), else_=faces.c.h),
}
# How many faces lie in the asked-for angles decides the plan. A few are sorted by path. Up to many
# are found through the pose index. Past that, reading the table in order meets them sooner.
FEW, MANY = 2000, 20_000


def select_faces(mirrored: ColumnElement[bool]) -> Query:
    """The columns that `indexed_face` reads."""
    own = photos.c.path, faces.c.id, faces.c.photo_id, photos.c.digest, mirrored.label("mirrored")
    return select(*own, *FACE_COLUMNS).select_from(faces.join(photos).join(recipes))


def indexed_face(row: Sequence[Any], distance: float | None = None) -> IndexedFace:
    path, face_id, photo_id, digest, mirrored, *values = row
    return IndexedFace(
        *face_values(values),
        path=Path(os.fsdecode(path)),
        mirrored=mirrored,
        distance=distance,
        id=face_id,
        photo_id=photo_id,
        digest=digest,
    )


def sort_keys(sort: str) -> list[ColumnElement[Any]]:
    if (key := SORTS.get(sort.removeprefix("-"))) is None:
        raise UsageError(
            f"Can't sort by {sort!r}. Choose from: {', '.join(SORTS)}. A - before it reverses it."
        )
    ordered = key.desc() if sort.startswith("-") else key.asc()
    return [ordered] if key is photos.c.path else [ordered.nulls_last(), photos.c.path]


def list_faces(
    database: Database, selection: Selection, sort: str | None, limit: int | None
) -> Iterator[IndexedFace]:
    return map(indexed_face, database.rows(_planned(database, selection, sort).limit(limit)))


def list_paths(database: Database, selection: Selection, sort: str | None) -> Iterator[Path]:
    """Those of `list_faces`, less each that repeats the one before it."""
    rows = database.rows(_planned(database, selection, sort).with_only_columns(photos.c.path))
    return (Path(os.fsdecode(path)) for path, _ in groupby(row[0] for row in rows))


def _planned(database: Database, selection: Selection, sort: str | None) -> Query:
    keys = sort_keys(sort or "path")
    query = select_faces(selection.is_mirrored()).where(*selection.conditions())
    in_range = select(faces.c.id)
    if selection.by_pose:
        boxes = selection.boxes
        in_range = in_range.where(filed_in(cells_of(boxes), boxes), within(boxes))
    count = database.count(in_range, MANY)
    if selection.by_pose and count < MANY:
        query = query.where(faces.c.id.in_(in_range.correlate(None)))
    if count <= FEW:  # for a cursor, Postgres would plan to walk every photo in order
        query = query.execution_options(stream_results=False)
    if sort or count <= FEW or selection.under or selection.missing:
        query = query.order_by(*keys)
    return query.order_by(faces.c.id)


def faces_by_id(database: Database, selection: Selection, ids: list[int]) -> Iterator[IndexedFace]:
    query = select_faces(selection.is_mirrored()).where(faces.c.id.in_(ids))
    return map(indexed_face, database.rows(query))


def list_photos(
    database: Database, selection: Selection, sort: str | None, limit: int | None
) -> Iterator[tuple[int, Path]]:
    """The ids and paths of the photos that pass, whether or not they have a face."""
    query = select(photos.c.id, photos.c.path).where(*selection.of_photos())
    query = query.order_by(*sort_keys("-path" if sort == "-path" else "path")).limit(limit)
    return ((n, Path(os.fsdecode(path))) for n, path in database.rows(query))


def list_problems(database: Database) -> Iterator[Problem]:
    folders = select(unreachable.c.path, unreachable.c.problem).order_by(unreachable.c.path)
    files = select(photos.c.path, photos.c.problem, photos.c.retry).order_by(photos.c.path)
    files = files.where(photos.c.problem.is_not(None), ~photos.c.missing)
    rows = chain(((*row, True) for row in database.rows(folders)), database.rows(files))
    return (Problem(Path(os.fsdecode(path)), cause, retry) for path, cause, retry in rows)


def face_by_id(database: Database, face_id: int) -> IndexedFace | None:
    found = list(faces_by_id(database, Selection.of({}), [face_id]))
    return found[0] if found else None


def photo_by_id(database: Database, photo_id: int) -> tuple[Path, Analysis] | None:
    """None unless the index holds it, and it was readable."""
    query = select(photos).where(photos.c.id == photo_id, photos.c.width.is_not(None))
    for photo in list(database.rows(query)):
        own = select_faces(false()).where(faces.c.photo_id == photo_id).order_by(faces.c.id)
        found = tuple(map(indexed_face, database.rows(own)))
        return Path(os.fsdecode(photo.path)), Analysis(
            photo.width, photo.height, found, photo.digest
        )
    return None
