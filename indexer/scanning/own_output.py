"""Recognises what `export`, `inspect` and the plots wrote, so that a scan can pass over it."""

import csv
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from indexer.paths import is_under

MANIFEST = re.compile(r"manifest(-\d+)?\.csv")
MANIFEST_START = ["file", "path", "x", "y"]
SOFTWARE = "indexer"  # the EXIF tag of each picture that we draw


def exported_files(folder: str, names: Iterable[str]) -> set[str]:
    """The files that the manifests among a folder's `names` list."""
    return {name for sources in _manifests(folder, names) for name in sources}


def skipped_exports(folder: str, names: Iterable[str], is_named: bool) -> set[str]:
    """The exported files in a folder that a scan passes over.

    If the folder was named, that is only the exports that drew on any of its own photos.
    """
    return {
        name
        for sources in _manifests(folder, names)
        if not is_named or any(is_under(source, {folder}) for source in sources.values())
        for name in sources
    }


def _manifests(folder: str, names: Iterable[str]) -> Iterator[dict[str, str]]:
    """For each manifest among a folder's `names`: its files, and the path of each one's photo."""
    for name in filter(MANIFEST.fullmatch, names):
        if os.path.isfile(manifest := os.path.join(folder, name)):
            sources: dict[str, str] = {}
            with (
                suppress(OSError, csv.Error),  # another program's file of the same name
                open(manifest, encoding="utf-8", errors="surrogateescape", newline="") as lines,
            ):
                rows = csv.reader(lines)
                if next(rows, [])[: len(MANIFEST_START)] == MANIFEST_START:
                    sources.update((row[0], row[1]) for row in rows if len(row) > 1)
            yield sources


def is_drawn_by_us(file: Path) -> bool:
    from PIL import ExifTags, Image

    try:
        with Image.open(file, formats=("PNG", "JPEG")) as image:
            return image.getexif().get(ExifTags.Base.Software) == SOFTWARE
    except Exception:  # whatever Pillow can't read, it did not write
        return False
