"""Lists the photos under the paths that a scan is given."""

import os
import stat
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from indexer.errors import UsageError
from indexer.records import PhotoFile, Problem, StrPath

SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif", ".avif"),
    *(".heic", ".heif"),  # not decoded, but their owner should hear of that
)
# Thumbnails and bins, besides every name that starts with a dot.
CLUTTER = {"@eadir", "@recycle", "#recycle", "#snapshot", "$recycle.bin", "__macosx"}


def resolve_roots(paths: Iterable[StrPath]) -> list[Path]:
    """Each path made absolute and free of links, so a photo has one name however it's typed."""
    roots = []
    for path in [os.fspath(path) for path in paths]:
        try:
            mode = os.stat(path).st_mode
            if stat.S_ISDIR(mode):
                os.scandir(path).close()
        except FileNotFoundError:
            raise UsageError(f"The path '{path}' does not exist.") from None
        except OSError as error:
            raise UsageError(f"Can't read {path}: {error.strerror}.") from None
        if not (stat.S_ISDIR(mode) or stat.S_ISREG(mode)):
            raise UsageError(f"{path} is neither a folder nor a regular file.")
        roots.append(Path(path).resolve())
    if not roots:
        raise UsageError("Give at least one folder or photo to scan.")
    return roots


def walk(roots: Iterable[Path]) -> Iterator[PhotoFile | Problem]:
    """Each photo once, under its real path. A root that is a file is a photo, whatever its name."""
    pending = deque(sorted(map(str, roots)))
    seen: set[str] = set()
    while pending:
        path = os.path.realpath(pending.popleft())
        if path in seen:
            continue
        seen.add(path)
        try:
            if os.path.isdir(path):
                yield from _folder(path, pending, seen)
            elif os.path.isfile(path):  # not a pipe, nor a link to nothing
                yield _file(path, os.stat(path))
        except OSError as error:
            yield Problem(Path(path), error.strerror or str(error), may_pass=True)


def _folder(path: str, pending: deque[str], seen: set[str]) -> Iterator[PhotoFile]:
    """Yield a folder's own photos, and queue its folders and links."""
    with os.scandir(path) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        name = entry.name.lower()
        if name.startswith(".") or name in CLUTTER:
            continue
        if entry.is_symlink():
            if name.endswith(SUFFIXES) or os.path.isdir(entry):
                pending.append(entry.path)
        elif entry.is_dir():
            pending.append(entry.path)
        elif name.endswith(SUFFIXES) and entry.is_file() and entry.path not in seen:
            seen.add(entry.path)
            with suppress(FileNotFoundError):  # deleted since the folder was listed
                yield _file(entry.path, entry.stat())


def _file(path: str, status: os.stat_result) -> PhotoFile:
    return PhotoFile(path, status.st_size, status.st_mtime_ns)
