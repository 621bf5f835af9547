"""The paths that a scan is given, and which folders then count as roots."""

import os
import stat
from collections.abc import Iterable
from contextlib import closing

from indexer.errors import NoIndexError, UsageError
from indexer.index.database import Database
from indexer.index.ledger import Ledger
from indexer.photos.presence import Presence
from indexer.photos.walk import Walk
from indexer.records import StrPath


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
            return Ledger(database).holds(place)
    except NoIndexError:
        return False


def roots_after(walk: Walk, places: list[str], known: set[str]) -> set[str]:
    """The folders that may be drives: those named, mount points, and where links lead out to."""
    presence = Presence([*known, *filter(os.path.isdir, places), *walk.mounts])
    for place in sorted([*places, *walk.targets]):
        if os.path.exists(place) and not presence.root_of(place):
            presence.roots.add(place if os.path.isdir(place) else os.path.dirname(place))
    return presence.roots
