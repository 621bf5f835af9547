"""Tells a photo that is gone from one whose drive is only away."""

import os
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path

from indexer.records import Problem
from indexer.scanning.walk import Walk


class Presence:
    """It remembers what it sees, so make one for each scan.

    `roots` holds the scanned folders, each with the mount point of its drive if that is known.
    """

    def __init__(self, roots: Mapping[str, str | None]) -> None:
        self.roots = dict(roots)
        self._root_fault = cache(_root_fault)
        self._names = lru_cache(maxsize=256)(self._list)

    def root_of(self, folder: str) -> str | None:
        """The nearest root that is or holds the folder."""
        while folder not in self.roots:
            if folder == (folder := os.path.dirname(folder)):
                return None
        return folder

    def look(self, path: str) -> bool | Problem:
        """Whether the file is there; or which folder is away, and why.

        It must be listed by that very name: not by another case, and not as a link.
        """
        folder, name = os.path.split(path)
        names = self._names(folder)
        return names if isinstance(names, Problem) else names.get(name) is False

    def _list(self, folder: str) -> dict[str, bool] | Problem:
        """Each file's and folder's name, and whether it is a folder."""
        if self.root_of(folder) in (folder, None):
            if fault := self._root_fault(folder, self.roots.get(folder)):
                return fault
        else:
            parent, name = os.path.split(folder)
            if isinstance(above := self._names(parent), Problem):
                return above
            if not above.get(name):
                return {}
        try:
            with os.scandir(folder) as listing:
                return {entry.name: entry.is_dir() for entry in listing if not entry.is_symlink()}
        except OSError as error:
            return _away(folder, f"can't be read ({error.strerror})")


def _root_fault(root: str, mount: str | None) -> Problem | None:
    try:
        os.scandir(root).close()
    except (FileNotFoundError, NotADirectoryError):
        return _away(root, "does not exist")
    except OSError as error:
        return _away(root, f"can't be read ({error.strerror})")
    if os.path.realpath(root) != root:
        return _away(root, "is now a link to another place")
    # An unmounted drive leaves an empty folder, in which a stray file or two may have landed.
    if mount and not os.path.ismount(mount):
        return _away(root, f"was on a drive at {mount} that is not mounted")
    walk = Walk([root])
    if next(iter(walk), None) is None and not walk.unreadable:
        return _away(root, "is empty of photos")
    return None


def _away(folder: str, cause: str) -> Problem:
    return Problem(Path(folder), cause, retryable=True)
