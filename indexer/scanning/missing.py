"""Decides what has become of the indexed photos that a scan did not find."""

import os
from collections import Counter
from collections.abc import Iterable

from indexer.index.file_catalog import FileCatalog
from indexer.index.writer import Writer
from indexer.records import Problem
from indexer.scanning.presence import Presence


class Absences:
    def __init__(
        self, ledger: FileCatalog, writer: Writer, presence: Presence, unseen: Iterable[str]
    ) -> None:
        self._ledger, self._writer, self._presence = ledger, writer, presence
        self._unseen = dict.fromkeys(unseen)
        self._traced: set[bytes] = set()
        self._moved_from: Counter[Problem] = Counter()  # for each folder that is away
        self.missing = 0

    def turned_up(self, path: str, digest: bytes) -> None:
        """This content is at `path`, so it has moved from wherever it can't be found."""
        if digest in self._traced:
            return
        copies = self._ledger.copies(digest)
        self._traced.add(digest)
        for old in copies:
            found = self._presence.look(old)
            if found is False:
                self._mark(old)
            elif found is not True and path not in copies and self._root(path) != self._root(old):
                self._moved_from[found] += 1
                self._mark(old)

    def settle(self, force: bool) -> list[Problem]:
        """Mark what is gone. Returns the folders that are away, under which nothing was marked."""
        self._writer.flush()
        # If most of a folder has moved, so has the rest: those photos were edited or deleted since.
        for folder, moved in self._moved_from.items():
            if len(left := list(self._ledger.unseen(str(folder.path), set()))) < moved:
                for path in left:
                    if self._presence.look(path) is not True:
                        self._mark(path)
        away: dict[Problem, None] = {}
        for path in list(self._unseen):
            found = self._presence.look(path)
            if isinstance(found, Problem) and not force:
                away[found] = None
            elif found is not True:
                self._mark(path)
        return list(away)

    def _root(self, path: str) -> str | None:
        return self._presence.root_of(os.path.dirname(path))

    def _mark(self, path: str) -> None:
        self._writer.mark_missing(path)
        self._unseen.pop(path, None)
        self.missing += 1
