"""Puts together what a photo's file and its sidecars say."""

import os
from collections.abc import Sequence

from xxhash import xxh3_64_intdigest

from indexer.metadata.sidecars import XMP
from indexer.metadata.takeout import takeout_date
from indexer.metadata.xmp import MAX_BYTES, xmp_date
from indexer.records import EmbeddedDates, Metadata

# Raise this when more is read, or read differently. Scans then read every photo's header and
# sidecars again, and decode nothing.
METADATA_VERSION = 1


def metadata_stamp(sidecars: Sequence[str]) -> int:
    """A number that changes with the version, and when a sidecar is added, edited or removed."""
    if not sidecars:
        return METADATA_VERSION
    states = [METADATA_VERSION, *((path, _state(path)) for path in sidecars)]
    return xxh3_64_intdigest(ascii(states).encode()) >> 1


def _state(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def read_metadata(embedded: EmbeddedDates, sidecars: Sequence[str]) -> Metadata:
    """The date is EXIF's, or else an XMP sidecar's, the embedded XMP's or Takeout's."""
    stamp: int | None = metadata_stamp(sidecars)  # first, so that an edit meanwhile is not missed
    if embedded.exif:
        return Metadata(stamp, taken=embedded.exif)
    in_xmp = in_takeout = None
    for path in filter(os.path.isfile, sidecars):  # opening a pipe would wait for ever
        try:
            with open(path, "rb") as file:
                content = file.read(min(os.fstat(file.fileno()).st_size, MAX_BYTES + 1))
        except OSError:
            stamp = None  # so the next scan tries again
            continue
        if path.lower().endswith(XMP):
            in_xmp = in_xmp or xmp_date(content)
        else:
            in_takeout = takeout_date(content)
    return Metadata(stamp, taken=in_xmp or embedded.xmp or in_takeout)
