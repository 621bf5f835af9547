"""Lists the faces and the photos that pass a selection."""

from collections.abc import Iterator
from itertools import groupby, islice
from operator import attrgetter, itemgetter
from typing import Any, TypeAlias

from sqlalchemy import ColumnElement, any_, func, select, union_all

from indexer.errors import UsageError
from indexer.fields import SORT_KEYS
from indexer.index.database import Database, Query
from indexer.index.filters import Selection
from indexer.index.regions import cells_of, filed_in, turned_within, within
from indexer.index.rows import (
    COLUMNS,
    INDEXED_FACE_COLUMNS,
    PHOTO_COLUMNS,
    AnyRow,
    indexed_face,
    indexed_photo,
    path_of,
)
from indexer.index.schema import faces, files, media, recipes, unreachable
from indexer.records import IndexedFace, IndexedPhoto, Problem

# How many faces lie in the asked-for angles decides the plan. A few are sorted by path. Up to many
# are found through the pose index. Past that, reading the table in order meets them sooner.
FEW, MANY = 2000, 20_000

FACES_IN_FILES = faces.join(media).join(files, files.c.media_id == media.c.id)
# A row for each face in each file. What a query adds to its columns is read from the row's end.
SELECT_FACES = select(*INDEXED_FACE_COLUMNS).select_from(FACES_IN_FILES.join(recipes))
_SELECT_PHOTOS = select(files.c.id, files.c.path).select_from(FACES_IN_FILES)


PhotoName: TypeAlias = tuple[int, bytes]  # a file's id and path


def sort_keys(sort: str) -> list[ColumnElement[Any]]:
    if (name := sort.removeprefix("-")) not in SORT_KEYS:
        raise UsageError(
            f"Can't sort by {sort!r}. Choose from: {', '.join(SORT_KEYS)}. "
            "A - before it reverses it."
        )
    ordered = COLUMNS[name].desc() if sort.startswith("-") else COLUMNS[name].asc()
    return [ordered] if name == "path" else [ordered.nulls_last(), files.c.path]


def list_faces(
    database: Database, selection: Selection, sort: str | None, limit: int | None
) -> Iterator[IndexedFace]:
    query = SELECT_FACES.add_columns(selection.is_mirrored())
    mirrored_at = len(INDEXED_FACE_COLUMNS)
    rows = _passing(database, selection, query, sort, limit)
    return (indexed_face(row, row[mirrored_at]) for row in rows)


def photos_of_faces(
    database: Database, selection: Selection, sort: str | None
) -> Iterator[PhotoName]:
    """The photos of the faces that `list_faces` gives, with no photo twice running."""
    rows = _passing(database, selection, _SELECT_PHOTOS, sort, None)
    return (photo for photo, _ in groupby(rows, itemgetter(0, 1)))


def _passing(
    database: Database, selection: Selection, query: Query, sort: str | None, limit: int | None
) -> Iterator[AnyRow]:
    """The rows of `query` that pass, by the plan that gives the first of them soonest."""
    keys, query = sort_keys(sort or "path"), query.where(*selection.conditions())
    candidates = _in_regions(selection)
    count = database.count(candidates[0], MANY)
    if count < MANY and len(candidates) > 1:
        count += database.count(candidates[1], MANY)
    if selection.by_pose and count < MANY and selection.photo_ids is None:
        query = query.where(_has_id_in(database, candidates))
    if count <= FEW:  # for a cursor, Postgres would plan to walk every file in order
        query = query.execution_options(stream_results=False)
    if sort or count <= FEW or selection.by_file:
        return database.rows(query.order_by(*keys, faces.c.id).limit(limit))
    query = query.add_columns(faces.c.media_id, files.c.id.label("copy"))
    return islice(_copy_by_copy(database.rows(query.order_by(faces.c.id))), limit)


def _has_id_in(database: Database, candidates: list[Query]) -> ColumnElement[bool]:
    ids = union_all(*candidates)
    if database.is_postgres:  # given an array, it joins the rows in order, and need not sort them
        return faces.c.id == any_(func.array(ids.scalar_subquery()))
    return faces.c.id.in_(ids)


def _copy_by_copy(rows: Iterator[AnyRow]) -> Iterator[AnyRow]:
    """Puts each copy's faces together. A database could not do that without sorting all its rows.

    The rows come by face, a content's faces have consecutive ids, and each row ends in the
    content's id and the file's.
    """
    for _, together in groupby(rows, itemgetter(-2)):
        yield from sorted(together, key=itemgetter(-1))


def _in_regions(selection: Selection) -> list[Query]:
    """Queries of the indexes alone, for the ids of the faces at the poses asked for, or more."""
    ids = select(faces.c.id).correlate(None)
    if not selection.by_pose:
        return [ids]
    boxes = [box for region in selection.regions for box in region.boxes]
    found = [ids.where(filed_in(cells_of(boxes), boxes), within(boxes))]
    if selection.region.by_upright:
        upright = [box for region in selection.regions for box in region.upright]
        found.append(ids.where(turned_within(upright)))
    return found


def list_photos(database: Database, selection: Selection, sort: str | None) -> Iterator[PhotoName]:
    """The photos that pass the filters on photos, whether or not they have a face."""
    query = select(files.c.id, files.c.path).select_from(files.outerjoin(media))
    query = query.where(*selection.of_files(), *selection.of_media())
    rows = database.rows(query.order_by(*sort_keys(sort or "path")))
    return map(itemgetter(0, 1), rows)


def photos_by_id(database: Database, ids: list[int]) -> list[IndexedPhoto]:
    """The photos with these ids, in the same order, less any that the index does not hold."""
    query = select(*PHOTO_COLUMNS).select_from(files.outerjoin(media)).where(files.c.id.in_(ids))
    found = {row.id: indexed_photo(row) for row in database.fetch(query)}
    return [found[n] for n in ids if n in found]


def faces_by_id(database: Database, selection: Selection, ids: list[int]) -> list[IndexedFace]:
    """The faces with these ids, each once: in the first of its files that passes."""
    query = SELECT_FACES.add_columns(selection.is_mirrored())
    rows = database.fetch(query.where(faces.c.id.in_(ids), *selection.of_files()))
    firsts = {row.id: row for row in sorted(rows, key=attrgetter("path"), reverse=True)}
    return [indexed_face(row, mirrored=row[-1]) for row in firsts.values()]


def faces_of_photos(database: Database, ids: list[int]) -> list[IndexedFace]:
    query = SELECT_FACES.where(files.c.id.in_(ids)).order_by(faces.c.id)
    return [indexed_face(row, mirrored=False) for row in database.fetch(query)]


def list_problems(database: Database) -> Iterator[Problem]:
    for row in database.fetch(select(unreachable).order_by(unreachable.c.path)):
        yield Problem(path_of(row.path), row.problem, retryable=True)
    query = select(files.c.path, files.c.problem, media.c.problem.label("damage"))
    query = query.select_from(files.outerjoin(media)).where(~files.c.missing)
    query = query.where(files.c.problem.is_not(None) | media.c.problem.is_not(None))
    for row in database.rows(query.order_by(files.c.path)):
        yield Problem(path_of(row.path), row.problem or row.damage, retryable=bool(row.problem))
