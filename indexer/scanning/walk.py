"""Lists the photos under the paths that a scan is given."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from indexer.records import PhotoFile, Problem, StrPath
from indexer.scanning.names import CLUTTER, PHOTO_SUFFIXES, PREVIEW_FOLDERS, UNSUPPORTED_SUFFIXES

MAX_PATH = 2600  # bytes; Postgres indexes no more


class Walk:
    """Each photo once, under its real path. A root that is a file is a photo, whatever its name.

    The attributes fill up as it goes.
    """

    def __init__(self, roots: Iterable[StrPath]) -> None:
        self.photos = 0
        self.unreadable: list[Problem] = []  # folders, and files whose size was refused
        self.unsupported = 0  # RAW and video files
        self.mounts: list[str] = []  # folders that are on another drive than their parent
        self.targets: set[str] = set()  # where links lead, whether or not anything is there
        self._pending = deque(sorted(map(os.path.realpath, roots)))

    def __iter__(self) -> Iterator[PhotoFile]:
        listed: set[str] = set()
        singles: set[str] = set()  # files that were named or linked to, which a folder may hold too
        while self._pending:
            path = self._pending.popleft()
            if os.path.isfile(path):
                singles.add(path)
            elif path not in listed:
                listed.add(path)
                yield from self._folder(path)
        for path in sorted(singles):
            folder, name = os.path.dirname(path), os.path.basename(path).lower()
            if folder not in listed or name.startswith(".") or not name.endswith(PHOTO_SUFFIXES):
                with suppress(FileNotFoundError):
                    yield from self._file(path, os.stat(path))

    def _folder(self, path: str) -> Iterator[PhotoFile]:
        try:
            with os.scandir(path) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
            if os.stat(path).st_dev != os.stat(os.path.dirname(path)).st_dev:
                self.mounts.append(path)
            for entry in entries:
                name = entry.name.lower()
                if name.startswith("."):
                    continue
                if not entry.is_file(follow_symlinks=False):
                    self._queue(entry, name)
                elif name.endswith(PHOTO_SUFFIXES):
                    try:
                        status = entry.stat()
                    except FileNotFoundError:  # deleted since the folder was listed
                        continue
                    except OSError as error:  # one bad file must not hide those after it
                        self._note(entry.path, error)
                        continue
                    yield from self._file(entry.path, status)
                elif name.endswith(UNSUPPORTED_SUFFIXES):
                    self.unsupported += 1
        except (FileNotFoundError, NotADirectoryError):  # a link to nothing, or to a pipe
            pass
        except OSError as error:
            self._note(path, error)

    def _note(self, path: str, error: OSError) -> None:
        self.unreadable.append(Problem(Path(path), error.strerror or str(error), retryable=True))

    def _queue(self, entry: os.DirEntry[str], name: str) -> None:
        if name in CLUTTER or entry.path.lower().endswith(PREVIEW_FOLDERS):
            return
        if entry.is_dir(follow_symlinks=False):
            self._pending.append(entry.path)
        elif entry.is_symlink() and (name.endswith(PHOTO_SUFFIXES) or not os.path.isfile(entry)):
            target = os.path.realpath(entry)
            if not os.path.islink(target):  # as the end of a loop of links is
                self.targets.add(target)
                self._pending.append(target)

    def _file(self, path: str, status: os.stat_result) -> list[PhotoFile]:
        """The file, unless its path is past the limit."""
        if len(path) > MAX_PATH // 4 and len(os.fsencode(path)) > MAX_PATH:
            self._note(path, OSError(f"its path is longer than the limit of {MAX_PATH} bytes"))
            return []
        self.photos += 1
        # Editors that keep the time of modification can't keep that of the inode's change. The
        # stamp fits a database's integer even when a camera's clock said 1601.
        stamp = (31 * status.st_mtime_ns + status.st_ctime_ns) % 2**63
        return [PhotoFile(path, status.st_size, stamp)]
