"""Where each public set lies in the data folder. `docs/training.md` draws the layout."""

from pathlib import Path

import numpy as np

from indexer.arrays import Floats
from indexer.errors import UsageError

PATTERNS = {
    "everyday": "scenes/**/*.jpg",
    "animals": "animals/**/*.jpg",
    "cew": "cew/*.jpg",
    "helen": "helen/trainset/*.jpg",
    "helen-test": "helen/testset/*.jpg",
    "afw": "afw/**/*.jpg",
    "fairface": "fairface/train/*.jpg",
    "cfp-frontal": "cfp/Data/Images/**/frontal/*.jpg",
    "cfp-profile": "cfp/Data/Images/**/profile/*.jpg",
}


def photos_of(data: Path, source: str) -> list[Path]:
    if source == "mtfl":
        return list(mtfl_points(data))
    paths = sorted(data.glob(PATTERNS[source]))
    if not paths:
        raise UsageError(f"No photo matches {data / PATTERNS[source]}.")
    return paths


def mtfl_points(data: Path) -> dict[Path, Floats]:
    """The (5, 2) points of MTFL's training photos. Its test photos overlap AFLW2000: not those."""
    rows = [line.split() for line in (data / "mtfl" / "training.txt").read_text().splitlines()]
    return {
        data / "mtfl" / row[0].replace("\\", "/"): np.array(row[1:11], float).reshape(2, 5).T
        for row in rows
        if row
    }
