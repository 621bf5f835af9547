"""The paths that a scan is given, and which folders then count as roots."""

import os
import stat
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from indexer.errors import NoIndexError, UsageError
from indexer.index.database import Database
from indexer.index.file_catalog import FileCatalog
from indexer.records import StrPath
from indexer.scanning.presence import Presence
from indexer.scanning.walk import Walk


def resolve(paths: StrPath | Iterable[StrPath], db: StrPath | None) -> list[str]:
    """Each path made absolute and free of links, so a photo has one name however it's typed.

    One that is out of reach is a mistake, unless the index holds photos from there.
    """
    given = [os.fspath(p) for p in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    if not given:
        raise UsageError("Give at least one folder or photo to scan.")
    for path in given:
        if (fault := _fault(path)) and not (path and _is_indexed(os.path.realpath(path), db)):
            raise UsageError(fault)
    return [*dict.fromkeys(map(os.path.realpath, given))]


def _fault(path: str) -> str | None:
    try:
        mode = os.stat(path).st_mode
        if stat.S_ISDIR(mode):
            os.scandir(path).close()
        elif not stat.S_ISREG(mode):
            return f"{path} is neither a folder nor a regular file."
    except FileNotFoundError:
        return f"The path '{path}' does not exist."
    except OSError as error:
        return f"Can't read {path}: {error.strerror}."
    return None


def _is_indexed(place: str, db: StrPath | None) -> bool:
    try:
        with closing(Database(db, create=False)) as database:
            return FileCatalog(database).holds(place)
    except NoIndexError:
        return False


def roots_after(
    walk: Walk, places: list[str], known: dict[str, str | None], force: bool
) -> dict[str, str | None]:
    """The folders that may be drives: those named, mount points, and where links lead out to.

    Each keeps the deepest mount point that it was ever seen on, unless it is scanned with `force`.
    """
    presence = Presence(known)
    for place in [*filter(os.path.isdir, places), *walk.mounts]:
        mount = _mount_point(place)
        presence.roots[place] = mount if force else max(mount, known.get(place) or "", key=len)
    for place in sorted([*places, *walk.targets]):
        if os.path.exists(place) and not presence.root_of(place):
            folder = place if os.path.isdir(place) else os.path.dirname(place)
            presence.roots[folder] = _mount_point(folder)
    return presence.roots


def _mount_point(folder: str) -> str:
    return next(
        (str(up) for up in (Path(folder), *Path(folder).parents) if os.path.ismount(up)), ""
    )
