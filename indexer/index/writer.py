"""A scan's side of the index: what is already done, and new results in batches."""

import os
import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import Self

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from indexer.index.database import Database
from indexer.index.schema import faces, photos, recipes
from indexer.records import Analysis, PhotoFile, Problem, Recipe

# A batch is written at either limit. They bound what a killed scan loses.
BATCH_PHOTOS, BATCH_SECONDS = 500, 2.0
FACE_FIELDS = [name for name in faces.columns.keys() if name not in ("id", "photo_id")]  # noqa: SIM118


class Writer:
    """A context manager, which writes what it still holds however the scan ends."""

    def __init__(self, database: Database, recipe: Recipe) -> None:
        self._database = database
        self._batch: dict[bytes, tuple[PhotoFile, Analysis | Problem]] = {}
        self._written_at = time.monotonic()
        find = select(recipes.c.id).filter_by(**asdict(recipe))
        add = insert(recipes).values(asdict(recipe)).returning(recipes.c.id)
        with database.writing() as connection:
            self._recipe_id = connection.scalar(find) or connection.scalar(add)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._flush()

    def outdated(self, files: Sequence[PhotoFile]) -> list[PhotoFile]:
        """The files that this recipe has not analysed as they are now."""
        query = select(photos.c.path, photos.c.size, photos.c.modified_ns).where(
            photos.c.path.in_(bindparam("paths")),
            photos.c.recipe_id == self._recipe_id,
            ~photos.c.retry,
        )
        outdated: list[PhotoFile] = []
        with self._database.reading() as connection:
            for start in range(0, len(files), BATCH_PHOTOS):
                some = {
                    os.fsencode(file.path): file for file in files[start : start + BATCH_PHOTOS]
                }
                for path, size, modified_ns in connection.execute(query, {"paths": list(some)}):
                    if (some[path].size, some[path].modified_ns) == (size, modified_ns):
                        del some[path]
                outdated += some.values()
        return outdated

    def add(self, file: PhotoFile, outcome: Analysis | Problem) -> None:
        self._batch[os.fsencode(file.path)] = file, outcome
        if len(self._batch) >= BATCH_PHOTOS or time.monotonic() - self._written_at > BATCH_SECONDS:
            self._flush()

    def _flush(self) -> None:
        if self._batch:
            with self._database.writing() as connection:
                self._replace(connection, self._note_passing_faults(connection))
        self._batch, self._written_at = {}, time.monotonic()

    def _note_passing_faults(self, connection: Connection) -> list[bytes]:
        """A known photo that is only out of reach for now keeps its faces. Returns the others."""
        others = []
        for path, (_, outcome) in self._batch.items():
            if isinstance(outcome, Problem) and outcome.may_pass:
                note = (
                    update(photos).filter_by(path=path).values(problem=_text(outcome), retry=True)
                )
                if connection.execute(note).rowcount:
                    continue
            others.append(path)
        return others

    def _replace(self, connection: Connection, paths: list[bytes]) -> None:
        if not paths:
            return
        connection.execute(delete(photos).where(photos.c.path.in_(paths)))  # and their faces
        added = connection.execute(
            insert(photos).returning(photos.c.id, photos.c.path), [*map(self._photo_row, paths)]
        )
        rows = [
            {"photo_id": photo_id} | {name: getattr(face, name) for name in FACE_FIELDS}
            for photo_id, path in added.all()
            if isinstance(outcome := self._batch[path][1], Analysis)
            for face in outcome.faces
        ]
        if rows:
            connection.execute(insert(faces), rows)

    def _photo_row(self, path: bytes) -> dict[str, object]:
        file, outcome = self._batch[path]
        row = {"path": path, "size": file.size, "modified_ns": file.modified_ns}
        row |= {"recipe_id": self._recipe_id, "width": None, "height": None}
        if isinstance(outcome, Problem):
            return row | {"problem": _text(outcome), "retry": outcome.may_pass}
        return row | {
            "width": outcome.width,
            "height": outcome.height,
            "problem": None,
            "retry": False,
        }


def _text(problem: Problem) -> str:
    """A cause may quote a damaged file's bytes, which a database would refuse as text."""
    return problem.cause.encode(errors="replace").decode().replace("\0", "?")
