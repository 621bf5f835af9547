"""Counts the look-alikes that a scan merges, and the different photos that it merges wrongly.

python benchmarks/look_alikes.py PATH... --count 500 --copied 60

The photos must all differ. Some get a copy for each edit. The copies have no dates,
and are indexed in a random order, so only their pixels can tell.
"""

import argparse
import shutil
import sqlite3
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

import numpy as np
from edits import EDITS
from PIL import Image, ImageOps

import indexer
from indexer.scanning.walk import Walk

SETS = """
    SELECT CAST(path AS TEXT), set_id FROM files JOIN look_alikes USING (media_id)
"""


def make_library(photos: list[Path], copied: int, library: Path) -> None:
    """A file's name is its place in the scan, its photo's number, and its edit."""
    rng = np.random.default_rng(0)
    for n, path in enumerate(photos):  # in their own order, as the photos of one event are
        shutil.copyfile(path, library / f"{n / len(photos):.6f}_{n}_original{path.suffix}")
    for n in rng.choice(len(photos), copied, replace=False):
        with Image.open(photos[n]) as file:
            photo = ImageOps.exif_transpose(file).convert("RGB")
        for name, edit in EDITS.items():
            edit(photo, rng).save(library / f"{rng.random():.6f}_{n}_{name}.jpg", quality=90)


def report(db: Path, photos: list[Path]) -> None:
    sets: dict[str, dict[int, int]] = defaultdict(dict)  # by edit, then by the photo's number
    with closing(sqlite3.connect(db)) as connection:
        for path, set_id in connection.execute(SETS):
            _, number, edit = Path(path).stem.split("_")
            sets[edit][int(number)] = set_id
    originals = sets.pop("original")
    merged = {edit: [originals[n] == sets[edit][n] for n in sets[edit]] for edit in EDITS}
    merged["all copies"] = [each for found in merged.values() for each in found]
    for edit, found in merged.items():
        print(f"{sum(found) / max(len(found), 1):7.1%} of {len(found):4} merged: {edit}")
    sizes = Counter(originals.values())
    wrong = sorted((set_id, n) for n, set_id in originals.items() if sizes[set_id] > 1)
    hidden = len(originals) - len(sizes)
    print(f"{hidden / len(originals):7.1%} of {len(originals):4} different photos merged wrongly")
    for set_id, n in wrong:
        print(f"        set {set_id}: {photos[n]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+", help="folders or photos")
    parser.add_argument("--count", type=int, default=500, help="take the first this many photos")
    parser.add_argument("--copied", type=int, default=60, help="edit this many of them")
    args = parser.parse_args()
    photos = [Path(file.path) for file in Walk(args.paths)][: args.count]
    with tempfile.TemporaryDirectory() as scratch:
        (library := Path(scratch, "photos")).mkdir()
        make_library(photos, args.copied, library)
        indexer.scan(library, db := Path(scratch, "index.db"))
        report(db, photos)


if __name__ == "__main__":
    main()
