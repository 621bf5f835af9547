"""What the index knows of files and folders: the questions that a scan and a prune ask of it."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import TypeVar

from sqlalchemy import bindparam, delete, exists, insert, select

from indexer.index.database import Database
from indexer.index.rows import FACE_COLUMNS, at_or_inside, face_values, storable
from indexer.index.schema import faces, photos, recipes, roots, unreachable
from indexer.records import Analysis, Face, PhotoFile, Problem

T = TypeVar("T")
BATCH = 500  # values in one statement

_BY_DIGEST = photos.c.digest == bindparam("digest")
_ANALYSED = select(photos).where(_BY_DIGEST, ~photos.c.retry).limit(1)
_ANALYSED = _ANALYSED.where(photos.c.recipe_id == bindparam("recipe"))
_FACES = select(*FACE_COLUMNS).select_from(faces.join(photos).join(recipes)).order_by(faces.c.id)
_FACES = _FACES.where(photos.c.id == bindparam("id"), _BY_DIGEST)
_COPIES = select(photos.c.path).where(_BY_DIGEST, ~photos.c.missing)


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    rest = iter(items)
    while some := list(islice(rest, BATCH)):
        yield some


class FileCatalog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def outdated(self, files: Iterable[PhotoFile], recipe: int, seen: set[int]) -> list[PhotoFile]:
        """The files that this recipe has not analysed as they are now.

        The ids of all the files' rows are added to `seen`.
        """
        current = (photos.c.recipe_id == recipe) & ~photos.c.retry & ~photos.c.missing
        query = select(photos.c.id, photos.c.path, photos.c.size, photos.c.stamp, current)
        query = query.where(photos.c.path.in_(bindparam("paths")))
        outdated: list[PhotoFile] = []
        with self._database.reading() as connection:
            for batch in batches(files):
                some = {os.fsencode(file.path): file for file in batch}
                rows = connection.execute(query, {"paths": list(some)}).all()
                for row_id, path, size, stamp, is_current in rows:
                    seen.add(row_id)
                    if is_current and (file := some[path]).stamp == stamp and file.size == size:
                        del some[path]
                outdated += some.values()
        return outdated

    def known_sizes(self, sizes: Iterable[int]) -> set[int]:
        """Those of `sizes` that a photo of known content has."""
        query = select(photos.c.size).distinct().where(photos.c.digest.is_not(None))
        with self._database.reading() as connection:
            return {
                size
                for some in batches(sizes)
                for size in connection.scalars(query.where(photos.c.size.in_(some)))
            }

    def recall(self, digest: bytes, recipe: int) -> Analysis | None:
        """What this recipe found in a file with this content."""
        with self._database.reading() as connection:
            photo = connection.execute(_ANALYSED, {"digest": digest, "recipe": recipe}).first()
            if photo is None:
                return None
            rows = connection.execute(_FACES, {"id": photo.id, "digest": digest})
            found = tuple(Face(*face_values(row)) for row in rows)
        if len(found) != photo.face_count:  # another scan has just replaced it
            return None
        return Analysis(photo.width, photo.height, found, digest, photo.problem)

    def copies(self, digest: bytes) -> list[str]:
        """The paths that hold this content, as far as the index knows."""
        with self._database.reading() as connection:
            return [*map(os.fsdecode, connection.scalars(_COPIES, {"digest": digest}))]

    def holds(self, place: str) -> bool:
        return (
            self._database.count(select(photos.c.id).where(at_or_inside(photos.c.path, place)), 1)
            > 0
        )

    def unseen(self, place: str, seen: set[int]) -> Iterator[str]:
        """The photos at or under `place` that are neither in `seen` nor marked as missing."""
        query = select(photos.c.id, photos.c.path).order_by(photos.c.path)
        query = query.where(at_or_inside(photos.c.path, place), ~photos.c.missing)
        return (os.fsdecode(path) for n, path in self._database.rows(query) if n not in seen)

    def everything(self) -> Iterator[tuple[str, bool, bytes | None]]:
        """Each photo's path, whether it is marked as missing, and its digest."""
        query = select(photos.c.path, photos.c.missing, photos.c.digest).order_by(photos.c.path)
        return (
            (os.fsdecode(row.path), row.missing, row.digest) for row in self._database.rows(query)
        )

    def forget(self, paths: list[str]) -> None:
        """Delete these photos and their faces, and any root that is then left with no photo."""
        with self._database.writing() as connection:
            for some in batches(map(os.fsencode, paths)):
                connection.execute(delete(photos).where(photos.c.path.in_(some)))
            for root in connection.scalars(select(roots.c.path)).all():
                held = exists().where(at_or_inside(photos.c.path, os.fsdecode(root)))
                connection.execute(delete(roots).where(roots.c.path == root, ~held))

    def roots(self) -> dict[str, str | None]:
        """Each root, and the mount point of the drive that it was on."""
        rows = self._database.rows(select(roots))
        return {os.fsdecode(path): os.fsdecode(mount) for path, mount in rows}

    def note_walk(
        self, places: list[str], now: Mapping[str, str | None], faults: list[Problem]
    ) -> None:
        """Record its roots, and what it could not read in place of what the last walk could not."""
        with self._database.writing() as connection:
            stored = {row.path: row.mount for row in connection.execute(select(roots))}
            for root, drive in now.items():
                path, mount = os.fsencode(root), os.fsencode(drive or "")
                if stored.get(path) != mount:
                    connection.execute(delete(roots).filter_by(path=path))
                    connection.execute(insert(roots).values(path=path, mount=mount))
            if connection.scalar(select(unreachable.c.path).limit(1)):
                for place in [*places, *(str(fault.path) for fault in faults)]:
                    connection.execute(
                        delete(unreachable).where(at_or_inside(unreachable.c.path, place))
                    )
            if faults:
                rows = [{"path": bytes(f.path), "problem": storable(f.cause)} for f in faults]
                connection.execute(insert(unreachable), rows)
