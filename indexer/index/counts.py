"""Counts over a selection."""

from collections import Counter
from collections.abc import Iterator

from sqlalchemy import BigInteger, case, cast, exists, func, literal_column, select

from indexer.index.database import Database
from indexer.index.filters import Selection
from indexer.index.regions import POSES, within
from indexer.index.rows import at_or_inside
from indexer.index.schema import MISSING, faces, photos, recipes

CELLS = 10_000  # more than any cell's number


def faces_by_cell(database: Database, selection: Selection) -> dict[int, int]:
    if selection == Selection.of({}):  # the pose index alone has the answer, but for the missing
        every = select(faces.c.cell, func.count()).group_by(faces.c.cell)
        counts = Counter({row[0]: row[1] for row in database.rows(every)})
        if database.count(select(photos.c.id).where(MISSING), 1):
            counts -= Counter(faces_by_cell(database, Selection.of({"missing": True})))
        return counts
    query = select(faces.c.cell + 0, func.count()).select_from(faces.join(photos))
    # The sum keeps SQLite from going through the pose index, and so all over the table.
    query = query.where(*selection.conditions()).group_by(literal_column("1"))
    return {row[0]: row[1] for row in database.rows(query)}


def faces_by_pose(database: Database, selection: Selection, names: list[str]) -> dict[str, int]:
    counts = (func.count(case((within(POSES[name]), 1))) for name in names)
    query = select(*counts).select_from(faces.join(photos)).where(*selection.conditions())
    (by_pose,) = database.rows(query)
    return dict(zip(names, by_pose, strict=True))


def photos_with_faces(database: Database, selection: Selection) -> int:
    query = select(photos.c.id).where(*selection.of_photos(), photos.c.face_count > 0)
    if selection.by_face:
        query = query.where(exists().where(faces.c.photo_id == photos.c.id, *selection.of_faces()))
    return database.count(query)


def photos_by_state(database: Database, selection: Selection) -> tuple[int, int, int, int]:
    """In the selection's folder: those that are there; with no face; with a problem; missing."""
    there = ~photos.c.missing
    states = (
        there,
        there & (photos.c.face_count == 0),
        there & photos.c.problem.is_not(None),
        ~there,
    )
    query = select(*(func.count(case((state, 1))) for state in states))
    if selection.under is not None:
        query = query.where(at_or_inside(photos.c.path, selection.under))
    ((present, faceless, problems, missing),) = database.rows(query)
    return present, faceless, problems, missing


def ids_and_cells(database: Database, selection: Selection) -> Iterator[int]:
    """Each face's id times `CELLS`, plus its cell: one number is twice as quick to read as two."""
    query = select(cast(faces.c.id, BigInteger) * CELLS + faces.c.cell).select_from(
        faces.join(photos)
    )
    return (number for (number,) in database.rows(query.where(*selection.conditions())))


def uses_method(database: Database, selection: Selection, method: str) -> bool:
    used = exists().where(photos.c.recipe_id == recipes.c.id, *selection.of_places())
    return database.count(select(recipes.c.id).where(recipes.c.method == method, used), 1) > 0
