"""Counts over a selection. A face counts once for each copy of its photo, as a query lists it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import BigInteger, ColumnElement, cast, exists, func, literal_column, select

from indexer.index.database import Database, Query
from indexer.index.filters import Selection
from indexer.index.queries import FACES_IN_FILES
from indexer.index.regions import POSES, RIGHTED, STORED, within
from indexer.index.schema import NOT_ONE_FILE, TURNED, faces, files, media, recipes

CELLS = 10_000  # more than any cell's number
ONE: ColumnElement[int] = literal_column("1")
UPRIGHT_CELL = func.coalesce(faces.c.upright_cell, faces.c.cell)


@dataclass(frozen=True)
class PhotoCounts:
    photos: int  # that are there
    faceless: int
    problems: int
    missing: int


def _passing_faces(selection: Selection) -> list[tuple[Query, ColumnElement[int]]]:
    """Queries with no columns yet, each with what one of its rows adds to a count."""
    if selection.by_file:
        return [(select().select_from(FACES_IN_FILES).where(*selection.conditions()), ONE)]
    joined = select().select_from(faces.join(media)).where(*selection.of_faces())
    if selection.of_media():
        return [(joined.where(*selection.of_media()), media.c.file_count)]
    # Nearly every content has one file, so each face is counted once, and then the rest put right.
    unusual = faces.c.media_id.in_(select(media.c.id).where(NOT_ONE_FILE).correlate(None))
    every = select().select_from(faces).where(*selection.of_faces())
    return [(every, ONE), (joined.where(unusual), media.c.file_count - 1)]


def faces_by_cell(database: Database, selection: Selection) -> dict[int, int]:
    """The number of faces in each cell of the upright angles."""
    parts = [q.add_columns(UPRIGHT_CELL, func.sum(n)) for q, n in _passing_faces(selection)]
    if selection == Selection.of({}):  # then the two indexes of poses can stand in for the table
        parts[:1] = [
            select(faces.c.cell, func.count()),
            select(faces.c.cell + 0, -func.count()).where(TURNED),
            select(faces.c.upright_cell, func.count()).where(TURNED),
        ]
    counts: Counter[int] = Counter()
    for part in parts:
        counts.update({row[0]: row[1] for row in database.fetch(part.group_by(ONE))})
    return +counts


def faces_by_pose(database: Database, selection: Selection, names: list[str]) -> dict[str, int]:
    counts = dict.fromkeys(names, 0)
    for query, weight in _passing_faces(selection):
        for turned, angles in ((~TURNED, STORED), (TURNED, RIGHTED)):
            sums = (func.sum(weight).filter(within(POSES[name], angles)) for name in names)
            (totals,) = database.fetch(query.add_columns(*sums).where(turned))
            for name, total in zip(names, totals, strict=True):
                counts[name] += total or 0
    return counts


def photos_with_faces(database: Database, selection: Selection) -> int:
    query = select(func.sum(media.c.file_count))
    if selection.by_file:
        query = select(func.count()).select_from(files.join(media)).where(*selection.of_files())
    query = query.where(media.c.face_count > 0, *selection.of_media())
    if selection.by_face:
        query = query.where(exists().where(faces.c.media_id == media.c.id, *selection.of_faces()))
    return database.fetch(query)[0][0] or 0


def photos_by_state(database: Database, selection: Selection) -> PhotoCounts:
    """The counts of the photos in the selection's folders, whatever its other filters."""
    there = ~files.c.missing
    states = {
        "photos": there,
        "faceless": there & (media.c.face_count == 0),
        "problems": there & (files.c.problem.is_not(None) | media.c.problem.is_not(None)),
        "missing": ~there,
    }
    query = select(*(func.count().filter(state).label(name) for name, state in states.items()))
    (row,) = database.fetch(
        query.select_from(files.outerjoin(media)).where(*selection.in_folders())
    )
    return PhotoCounts(**row._asdict())


def ids_and_cells(database: Database, selection: Selection) -> Iterator[int]:
    """Each face's id times `CELLS`, plus its cell: one number is twice as quick to read as two."""
    query = select(cast(faces.c.id, BigInteger) * CELLS + UPRIGHT_CELL).where(*selection.of_faces())
    if selection.by_file or selection.of_media():
        passing = select(media.c.id).join(files).where(*selection.of_files(), *selection.of_media())
        query = query.where(faces.c.media_id.in_(passing))
    else:
        fileless = select(media.c.id).where(NOT_ONE_FILE, media.c.file_count == 0)
        if database.exists(fileless):
            query = query.where(~exists(fileless.where(media.c.id == faces.c.media_id)))
    return (number for (number,) in database.rows(query))


def has_photos(database: Database, selection: Selection) -> bool:
    """Whether any photo is in the selection's folders, whatever its other filters."""
    return database.exists(select(files.c.id).where(*selection.of_files()))


def has_faces(database: Database, with_angle: bool = False) -> bool:
    query = select(faces.c.id)
    return database.exists(query.where(faces.c.yaw.is_not(None)) if with_angle else query)


def uses_method(database: Database, selection: Selection, method: str) -> bool:
    ids = [n for (n,) in database.fetch(select(recipes.c.id).where(recipes.c.method == method))]
    used = select(files.c.id).join(media).where(media.c.recipe_id.in_(ids), *selection.of_files())
    return bool(ids) and database.exists(used)
