"""Writes a scan's results, in batches."""

import os
import time
from contextlib import suppress
from dataclasses import asdict
from typing import Self

from sqlalchemy import Connection, delete, insert, select, update

from indexer.errors import IndexerError
from indexer.index.database import LOCK_WAIT_SECONDS, Database
from indexer.index.file_catalog import batches
from indexer.index.rows import face_row, storable
from indexer.index.schema import faces, photos, recipes
from indexer.records import Analysis, PhotoFile, Problem, Recipe

# A batch is written at either limit. They bound what a killed scan loses.
BATCH_PHOTOS, BATCH_SECONDS = 500, 1.0


class Writer:
    """A context manager, which writes what it still holds however the scan ends."""

    def __init__(self, database: Database, recipe: Recipe) -> None:
        self._database = database
        self._batch: dict[bytes, tuple[PhotoFile, Analysis | Problem]] = {}
        self._gone: list[bytes] = []
        self._written_at = time.monotonic()
        find = select(recipes.c.id).filter_by(**asdict(recipe))
        add = insert(recipes).values(asdict(recipe)).returning(recipes.c.id)
        with database.writing() as connection:
            self.recipe_id: int = connection.scalar(find) or connection.execute(add).scalar_one()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *error: object) -> None:
        if kind is None:
            self.flush()
            return
        with suppress(IndexerError):  # the first fault is the one to report, and without delay
            self.flush(patience=0.5)

    def add(self, file: PhotoFile, outcome: Analysis | Problem) -> None:
        self._batch[os.fsencode(file.path)] = file, outcome
        if len(self._batch) >= BATCH_PHOTOS or time.monotonic() - self._written_at > BATCH_SECONDS:
            self.flush()

    def mark_missing(self, path: str) -> None:
        """In the same transaction as what is added next, so a moved photo is never there twice."""
        self._gone.append(os.fsencode(path))

    def flush(self, patience: float = LOCK_WAIT_SECONDS) -> None:
        if self._batch or self._gone:
            with self._database.writing(patience) as connection:
                for some in batches(self._gone):
                    gone = photos.c.path.in_(some)
                    connection.execute(update(photos).where(gone).values(missing=True))
                self._replace(connection, self._note_passing_faults(connection))
        self._batch, self._gone, self._written_at = {}, [], time.monotonic()

    def _note_passing_faults(self, connection: Connection) -> list[bytes]:
        """A known photo that is only out of reach for now keeps its faces. Returns the others."""
        others = []
        for path, (_, outcome) in self._batch.items():
            if isinstance(outcome, Problem) and outcome.retryable:
                note = {"problem": storable(outcome.cause), "retry": True, "missing": False}
                if connection.execute(update(photos).filter_by(path=path).values(note)).rowcount:
                    continue
            others.append(path)
        return others

    def _replace(self, connection: Connection, paths: list[bytes]) -> None:
        if not paths:
            return
        connection.execute(delete(photos).where(photos.c.path.in_(paths)))  # and their faces
        added = connection.execute(
            insert(photos).returning(photos.c.id, photos.c.path),
            [*map(self._photo_row, sorted(paths))],
        )
        # A photo's faces get consecutive ids, from left to right. Queries rely on that.
        rows = [
            face_row(face, photo_id)
            for photo_id, path in sorted(added.all())
            if isinstance(outcome := self._batch[path][1], Analysis)
            for face in outcome.faces
        ]
        if rows:
            connection.execute(insert(faces), rows)

    def _photo_row(self, path: bytes) -> dict[str, object]:
        file, outcome = self._batch[path]
        row = {"path": path, "size": file.size, "stamp": file.stamp, "recipe_id": self.recipe_id}
        if isinstance(outcome, Problem):
            blank = dict.fromkeys(("width", "height", "digest", "face_count"))
            return row | blank | {"problem": storable(outcome.cause), "retry": outcome.retryable}
        return row | {
            "width": outcome.width,
            "height": outcome.height,
            "digest": outcome.digest,
            "face_count": len(outcome.faces),
            "problem": outcome.flaw,
            "retry": False,
        }
