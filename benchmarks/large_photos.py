"""Makes 12-megapixel JPEGs of about 3 MB, by enlarging photos and adding a sensor's noise.

python benchmarks/large_photos.py PHOTOS OUT --count 400
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from indexer.scanning.walk import Walk

SIZE, NOISE, QUALITY = (4000, 3000), 5.5, 93


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--count", type=int, default=400)
    args = parser.parse_args()
    files = list(Walk([args.photos]))
    noise = np.random.default_rng(0).normal(0, NOISE, (SIZE[1], SIZE[0], 3)).astype(np.int8)
    args.out.mkdir(parents=True)
    for n, file in enumerate(files[:: max(len(files) // args.count, 1)][: args.count]):
        with Image.open(file.path) as photo:
            small = np.asarray(ImageOps.fit(photo.convert("RGB"), (SIZE[0] // 4, SIZE[1] // 4)))
        large = cv2.add(
            cv2.resize(small, SIZE, interpolation=cv2.INTER_CUBIC), noise, dtype=cv2.CV_8U
        )
        Image.fromarray(large).save(args.out / f"{n:05}.jpg", quality=QUALITY)


if __name__ == "__main__":
    main()
