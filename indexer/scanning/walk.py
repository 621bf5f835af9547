"""Lists the photos under the paths that a scan is given."""

import os
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from indexer.metadata.sidecars import Sidecars
from indexer.paths import Speller, names_in
from indexer.records import Link, PhotoFile, Problem, StrPath
from indexer.scanning.names import (
    PHOTO_SUFFIXES,
    UNSUPPORTED_SUFFIXES,
    is_listed_as_photo,
    is_skipped,
)
from indexer.scanning.own_output import skipped_exports

MAX_PATH = 2600  # bytes; Postgres indexes no more


class Walk:
    """Gives each photo once, under its real path. A file that is named is a photo, by any name.

    `named` holds the folders that earlier scans were given. `on_link` hears of each link before
    its photos are listed. The attributes fill up as the walk goes.
    """

    def __init__(
        self,
        roots: Iterable[StrPath],
        named: Collection[str] = (),
        on_link: Callable[[Link], None] = lambda link: None,
    ) -> None:
        self.photos = 0
        self.unreadable: list[Problem] = []  # folders, and files whose size was refused
        self.unsupported = 0  # RAW and video files
        self.exports: set[str] = set()  # files that `export` wrote
        self.folders: set[str] = set()
        self.mounts: list[str] = []  # folders that are on another drive than their parent
        self.targets: set[str] = set()  # where links lead, whether or not anything is there
        self._speller, self._on_link = Speller(), on_link
        self._pending = deque(sorted(map(self._speller.real_path, roots)))
        self._named, self._named_before = set(self._pending), named

    def __iter__(self) -> Iterator[PhotoFile]:
        singles: set[str] = set()  # files that were named or linked to, which a folder may hold too
        while self._pending:
            path = self._pending.popleft()
            if os.path.isfile(path):
                singles.add(path)
            elif path not in self.folders:
                self.folders.add(path)
                yield from self._folder(path)
        sidecars_in = lru_cache(maxsize=64)(_sidecars_in)
        for path in sorted(singles):
            listed = os.path.dirname(path) in self.folders and is_listed_as_photo(path)
            if not listed or path in self.exports:
                self.exports.discard(path)
                with suppress(FileNotFoundError):
                    folder, name = os.path.split(path)
                    yield from self._file(path, os.stat(path), sidecars_in(folder).of(name))

    def _folder(self, path: str) -> Iterator[PhotoFile]:
        try:
            with os.scandir(path) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
            if os.stat(path).st_dev != os.stat(os.path.dirname(path)).st_dev:
                self.mounts.append(path)
            is_named = path in self._named or path in self._named_before
            exports = skipped_exports(path, (entry.name for entry in entries), is_named)
            sidecars = Sidecars(path, (entry.name for entry in entries))
            for entry in entries:
                name = entry.name.lower()
                if name.startswith("."):
                    continue
                if entry.name in exports:
                    self.exports.add(entry.path)
                elif not entry.is_file(follow_symlinks=False):
                    self._queue(entry, name)
                elif name.endswith(PHOTO_SUFFIXES):
                    try:
                        status = entry.stat()
                    except FileNotFoundError:  # deleted since the folder was listed
                        continue
                    except OSError as error:  # one bad file must not hide those after it
                        self._note(entry.path, error)
                        continue
                    yield from self._file(entry.path, status, sidecars.of(entry.name))
                elif name.endswith(UNSUPPORTED_SUFFIXES):
                    self.unsupported += 1
        except (FileNotFoundError, NotADirectoryError):  # a link to nothing, or to a pipe
            pass
        except OSError as error:
            self._note(path, error)

    def _note(self, path: str, error: OSError) -> None:
        self.unreadable.append(Problem(Path(path), error.strerror or str(error), retryable=True))

    def _queue(self, entry: os.DirEntry[str], name: str) -> None:
        if is_skipped(entry.path):
            return
        if entry.is_dir(follow_symlinks=False):
            self._pending.append(entry.path)
        elif entry.is_symlink() and (name.endswith(PHOTO_SUFFIXES) or not os.path.isfile(entry)):
            target = self._speller.real_path(entry.path)
            if not os.path.islink(target) and self._fits(entry.path):  # a loop ends in a link
                self._on_link(Link(entry.path, target))
                self.targets.add(target)
                self._pending.append(target)

    def _fits(self, path: str) -> bool:
        """Whether an index can hold the path. If not, that is noted."""
        too_long = len(path) > MAX_PATH // 4 and len(os.fsencode(path)) > MAX_PATH
        if too_long:
            self._note(path, OSError(f"its path is longer than the limit of {MAX_PATH} bytes"))
        return not too_long

    def _file(
        self, path: str, status: os.stat_result, sidecars: tuple[str, ...]
    ) -> list[PhotoFile]:
        """The file, unless its path is past the limit."""
        if not self._fits(path):
            return []
        self.photos += 1
        return [photo_file(path, status, sidecars)]


def _sidecars_in(folder: str) -> Sidecars:
    return Sidecars(folder, names_in(folder))


def photo_file(path: str, status: os.stat_result, sidecars: tuple[str, ...] = ()) -> PhotoFile:
    # Editors that keep the time of modification can't keep that of the inode's change. Both
    # numbers fit a database's integer even when a camera's clock said 1601.
    stamp = (31 * status.st_mtime_ns + status.st_ctime_ns) % 2**63
    return PhotoFile(
        path, status.st_size, stamp, modified=status.st_mtime_ns % 2**63, sidecars=sidecars
    )
