"""Opens a photo's file, and tells files apart by their content."""

import hashlib
import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from xxhash import xxh3_128

from indexer.errors import UnreadablePhotoError

WHOLE_BYTES = 2**26  # a smaller file is read in one go, once for both its digest and its pixels
MAX_BYTES = 2**32


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """Whatever goes wrong while it is open becomes an `UnreadablePhotoError`."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
            raise ValueError("not a regular file")
        if not status.st_size:
            raise ValueError("the file is empty")
        if status.st_size > MAX_BYTES:
            raise ValueError("larger than the limit of 4 GiB")
        with open(path, "rb") as file:
            yield io.BytesIO(file.read()) if status.st_size < WHOLE_BYTES else file
    except Exception as error:  # decoders raise every kind of error on damaged files
        raise UnreadablePhotoError.of(path, error) from error


def digest_of(source: BinaryIO) -> bytes:
    if isinstance(source, io.BytesIO):
        return xxh3_128(source.getvalue()).digest()
    source.seek(0)
    return hashlib.file_digest(source, xxh3_128).digest()  # type: ignore[call-overload]


def check_unchanged(path: Path, scanned: bytes | None, now: bytes | None) -> None:
    """Its rows would not fit other content. Both are digests; a row may have none."""
    if scanned not in (None, now):
        raise UnreadablePhotoError(path, "changed since it was scanned: scan it again")
