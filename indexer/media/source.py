"""Opens a photo's file, and tells files apart by their content."""

import hashlib
import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from xxhash import xxh3_64, xxh3_128

from indexer.errors import UnreadablePhotoError

WHOLE_BYTES = 2**26  # a smaller file is read in one go, once for both its digest and its pixels
MAX_BYTES = 2**32
HEAD_BYTES, SPOT_BYTES, SPOTS = 2**14, 2**12, 3  # what a spot check reads


@contextmanager
def opened(path: Path, whole_bytes: int = WHOLE_BYTES) -> Iterator[BinaryIO]:
    """The open file. Whatever goes wrong meanwhile becomes an `UnreadablePhotoError`."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
            raise ValueError("not a regular file")
        if not status.st_size:
            raise ValueError("the file is empty")
        if status.st_size > MAX_BYTES:
            raise ValueError("larger than the limit of 4 GiB")
        with open(path, "rb") as file:
            yield io.BytesIO(file.read()) if status.st_size < whole_bytes else file
    except Exception as error:  # decoders raise every kind of error on damaged files
        raise UnreadablePhotoError.of(path, error) from error


def digest_of(source: BinaryIO) -> bytes:
    if isinstance(source, io.BytesIO):
        return xxh3_128(source.getvalue()).digest()
    source.seek(0)
    return hashlib.file_digest(source, xxh3_128).digest()  # type: ignore[call-overload]


def read_spots(path: Path) -> bytes:
    with opened(path, whole_bytes=0) as file:
        return spots_of(file)


def spots_of(source: BinaryIO) -> bytes:
    """A file's head, and a few spots from there to its end. Nearly any edit changes these."""
    parts = [source.read(HEAD_BYTES)]
    last = max(source.seek(0, os.SEEK_END) - SPOT_BYTES, 0)
    for n in range(1, SPOTS + 1):
        source.seek(last * n // SPOTS)
        parts.append(source.read(SPOT_BYTES))
    return b"".join(parts)


def spot_digest_of(spots: bytes) -> bytes:
    return xxh3_64(spots).digest()


def check_unchanged(path: Path, scanned: bytes | None, now: bytes | None) -> None:
    """Refuse a file whose digest is not the one that was scanned, for its rows would not fit."""
    if scanned not in (None, now):
        raise UnreadablePhotoError(path, "changed since it was scanned: scan it again")
