"""Marks photos as missing during a scan. `presence.py` decides which are."""

from indexer.index.writer import Writer
from indexer.records import Problem
from indexer.scanning.presence import Presence


class MissingMarker:
    """Marks paths as missing. `unseen` has those that the walk lacked, with `other_drive`."""

    def __init__(self, presence: Presence, writer: Writer, unseen: dict[str, bool]) -> None:
        self._presence, self._writer, self._unseen = presence, writer, unseen
        self._traced: set[bytes] = set()
        self.marked: set[str] = set()

    def mark_moved(self, path: str, digest: bytes) -> None:
        """Mark the old paths of a content that is found at `path`."""
        if digest not in self._traced:
            self._traced.add(digest)
            for old in self._presence.vacated_by(path, digest):
                self._mark(old)

    def mark_gone(self) -> list[Problem]:
        """Mark the rest of what is gone. Returns the folders that are away."""
        away: dict[Problem, None] = {}
        for path in sorted(self._unseen.keys() - self.marked):
            found = self._presence.of_file(path, self._unseen[path])
            if found.is_lost(self._presence.is_forced(path)):
                self._mark(path)
            elif found.away:
                away[found.away] = None
        return list(away)

    def _mark(self, path: str) -> None:
        self._writer.mark_missing(path)
        self.marked.add(path)
