"""Deletes the rows of photos that are gone. Nothing else deletes a photo from an index."""

from contextlib import closing
from dataclasses import dataclass
from functools import cache

from indexer.index.database import Database
from indexer.index.file_catalog import FileCatalog
from indexer.records import Problem, StrPath
from indexer.scanning.presence import Presence


@dataclass(frozen=True)
class Pruned:
    photos: int
    away: list[Problem]  # folders whose photos were kept


def prune(db: StrPath | None = None, *, force: bool = False) -> Pruned:
    """With `force`, the photos of a folder that is absent, empty or unreadable go too."""
    with closing(Database(db, create=False)) as database:
        ledger = FileCatalog(database)
        presence, gone, away = Presence(ledger.roots()), [], dict[Problem, None]()

        @cache
        def lives_elsewhere(digest: bytes) -> bool:
            return any(presence.look(copy) is True for copy in ledger.copies(digest))

        for path, missing, digest in ledger.everything():
            found = presence.look(path)
            if isinstance(found, Problem) and not (
                force or (missing and digest and lives_elsewhere(digest))
            ):
                away[found] = None
            elif found is not True:
                gone.append(path)
        ledger.forget(gone)
    return Pruned(len(gone), list(away))
