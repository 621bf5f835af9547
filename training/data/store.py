"""Photos decoded once into a file, so that a batch costs no decoding and little memory."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from indexer.arrays import Pixels
from indexer.media.decode import read_photo


def grey_photos(paths: Sequence[Path], work: Path) -> list[Pixels]:
    """Each photo in grey, mapped from a file in `work` that is written at the first call."""
    state = [(str(path), path.stat().st_mtime_ns) for path in paths]
    name = hashlib.sha256(ascii(state).encode()).hexdigest()[:12]
    pixels_file, shapes_file = work / f"{name}.pixels", work / f"{name}.npy"
    if not shapes_file.exists():
        shapes = []
        work.mkdir(parents=True, exist_ok=True)
        with pixels_file.open("wb") as file:
            for path in tqdm(paths, "decoding"):
                grey = read_photo(path).grey
                file.write(grey.tobytes())
                shapes.append(grey.shape)
        np.save(shapes_file, shapes)
    sizes = np.load(shapes_file)
    flat = np.split(np.asarray(np.memmap(pixels_file, mode="r")), sizes.prod(axis=1).cumsum()[:-1])
    return [part.reshape(size) for part, size in zip(flat, sizes, strict=True)]
