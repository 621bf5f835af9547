"""Photos with their face boxes: the detector's and the confirmer's training data."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.random import Generator

from indexer.arrays import Floats
from indexer.errors import UsageError

SCENES_FILE = "scenes.jsonl"


def _no_boxes() -> Floats:
    return np.empty((0, 4))


@dataclass(frozen=True)
class Scene:
    """Boxes are (n, 4) xywh, in pixels of the full-size photo."""

    path: Path
    source: str
    faces: Floats
    unsure: Floats = field(default_factory=_no_boxes)  # taught neither as faces nor as others
    non_faces: Floats = field(default_factory=_no_boxes)  # animals and throats: easily mistaken


BOX_FIELDS = ("faces", "unsure", "non_faces")


def write_scenes(file: Path, scenes: Iterable[Scene]) -> None:
    lines = [
        json.dumps(
            {"path": str(scene.path), "source": scene.source}
            | {name: getattr(scene, name).round(1).tolist() for name in BOX_FIELDS}
        )
        for scene in scenes
    ]
    file.write_text("\n".join(lines))


def read_scenes(file: Path) -> list[Scene]:
    if not file.is_file():
        raise UsageError(f"{file} does not exist. Run `python -m training.label_boxes` first.")
    return [
        Scene(
            Path(row["path"]),
            row["source"],
            *(np.array(row[name], float).reshape(-1, 4) for name in BOX_FIELDS),
        )
        for row in map(json.loads, file.read_text().splitlines())
    ]


def weighted_draws(
    weights: Floats, sources: Sequence[str] = (), shares: Mapping[str, float] | None = None
) -> Callable[[Generator, int], Floats]:
    """A function that draws row numbers by weight, giving each of the rows' sources its share."""
    weights, names = weights.astype(float), np.array(sources)
    for source, share in (shares or {}).items():
        if weights[rows := np.flatnonzero(names == source)].any():
            weights[rows] *= share / weights[rows].sum()
    cumulative = weights.cumsum() / (weights.sum() or 1)
    return lambda rng, count: np.searchsorted(cumulative, rng.random(count))
