"""Counts the bursts of which `--distinct` keeps the sharp frame, and no other.

python benchmarks/bursts.py PHOTOS --count 100
python benchmarks/bursts.py LARGE_PHOTOS --count 40 --megapixels 12

Each burst is made of one photo: a sharp frame, and three that are defocused or shaken.
"""

import argparse
import math
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from edits import next_frame
from PIL import Image, ImageOps

import indexer
from indexer.records import size_of
from indexer.scanning.walk import Walk

SMALL_SIDE = 450
BLURS = (0.008, 0.015, 0.03)  # standard deviations, as shares of the largest face's size
MIN_BLUR = 1  # pixels of the photo that the burst is made of, in which less would not show
MIN_FACE = 64  # pixels, in that photo and in the burst
MAX_ZOOM = (
    2.5  # a photo that would be enlarged by more has too little detail to stand for a large one
)


def sources(folder: Path, megapixels: float | None) -> Iterator[tuple[Image.Image, list[float]]]:
    """Each photo that can be used, at the bursts' size, and its frames' blurs in pixels."""
    for file in Walk([folder]):
        with Image.open(file.path) as image:
            zoom = SMALL_SIDE / max(image.size)
            if megapixels:
                zoom = math.sqrt(megapixels * 1e6 / (image.width * image.height))
            if zoom > MAX_ZOOM:
                continue
            size = zoom * max(map(size_of, indexer.analyze(file.path)), default=0)
            if size >= MIN_FACE * max(zoom, 1):
                photo = ImageOps.scale(ImageOps.exif_transpose(image).convert("RGB"), zoom)
                yield photo, [0, *(max(blur * size, MIN_BLUR * max(zoom, 1)) for blur in BLURS)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--count", type=int, default=100, help="bursts")
    parser.add_argument("--megapixels", type=float, help=f"by default, {SMALL_SIDE} px")
    args = parser.parse_args()
    rng, count = np.random.default_rng(0), 0
    with tempfile.TemporaryDirectory() as scratch:
        for count, (photo, blurs) in enumerate(
            islice(sources(args.photos, args.megapixels), args.count), 1
        ):
            for place, level in enumerate(rng.permutation(len(blurs))):
                frame = next_frame(photo, rng, blurs[level])
                frame.save(Path(scratch, f"{count:04}_{place}_{level}.jpg"), quality=92)
        if not count:
            parser.error("no photo there is large enough, with a large enough face")
        indexer.scan(scratch, db := Path(scratch, "index.db"))
        kept = defaultdict(list)
        with indexer.Index(db) as index:
            for path in index.paths(distinct=True):
                burst, _, level = path.stem.split("_")
                kept[burst].append(int(level))
    for title, found in {
        "one frame is kept": [len(levels) == 1 for levels in kept.values()],
        "the sharp frame is among those kept": [0 in levels for levels in kept.values()],
        "the sharp frame alone is kept": [levels == [0] for levels in kept.values()],
    }.items():
        print(f"{sum(found) / count:7.1%} of {count} bursts: {title}")


if __name__ == "__main__":
    main()
