"""Draws faces evenly over the poses, or in another set's proportions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from indexer.arrays import Floats
from indexer.index import counts
from indexer.index.cells import cell_of, upright_cell_of
from indexer.index.database import Database
from indexer.index.filters import Selection
from indexer.index.queries import faces_by_id
from indexer.index.rows import batches
from indexer.records import Face, IndexedFace
from indexer.retrieval.coverage import PITCHES, YAWS, Bin, bin_of, binned

BINS = [Bin(yaw, pitch) for yaw in YAWS for pitch in (*PITCHES, None)]


@dataclass(frozen=True)
class Shortfall:
    """A bin of poses in which the index has fewer faces than the matched set calls for."""

    yaw: int
    pitch: int | None
    wanted: int
    held: int


@dataclass(frozen=True)
class Sample:
    """The faces that were drawn. It can be iterated over, and has a length."""

    faces: list[IndexedFace]  # by path
    shortfalls: list[Shortfall]  # the worst first

    def __iter__(self) -> Iterator[IndexedFace]:
        return iter(self.faces)

    def __len__(self) -> int:
        return len(self.faces)


def draw_sample(
    database: Database, selection: Selection, count: int, seed: int, match: Sequence[Face] | None
) -> Sample:
    rng = np.random.default_rng(seed)
    numbers = np.sort(np.fromiter(counts.ids_and_cells(database, selection), np.int64))
    cells = (numbers % counts.CELLS).astype(np.int16)
    places = np.full(counts.CELLS, len(BINS), np.uint8)  # past the last bin, for no angle
    for cell in np.flatnonzero(np.bincount(cells)).tolist():
        if place := bin_of(cell):
            places[cell] = BINS.index(place)
    bins = places[cells]
    held = np.bincount(bins, minlength=len(BINS))[: len(BINS)]
    wanted = even_quotas(held, count, rng) if match is None else _matched_quotas(match, held, count)
    drawn = [
        int(number) // counts.CELLS
        for n in np.flatnonzero(wanted)
        for number in rng.choice(numbers[bins == n], min(wanted[n], held[n]), replace=False)
    ]
    found = [face for some in batches(drawn) for face in faces_by_id(database, selection, some)]
    short = [n for n in np.argsort(held - wanted, kind="stable") if held[n] < wanted[n]]
    return Sample(
        sorted(found, key=lambda face: (bytes(face.path), face.id)),
        [Shortfall(BINS[n].yaw, BINS[n].pitch, int(wanted[n]), int(held[n])) for n in short],
    )


def even_quotas(held: Floats, count: int, rng: np.random.Generator) -> Floats:
    """How many to draw from each bin: the same, except that one with fewer gives all it has."""
    left, quotas = min(count, int(held.sum())), np.zeros_like(held)
    while left:
        open_bins = np.flatnonzero(quotas < held)
        if left < len(open_bins):
            quotas[rng.choice(open_bins, left, replace=False)] += 1
            break
        more = np.minimum(held - quotas, left // len(open_bins))
        quotas, left = quotas + more, left - int(more.sum())
    return quotas


def _matched_quotas(match: Sequence[Face], held: Floats, count: int) -> Floats:
    """Quotas in proportion to the set's bins, with the largest remainders rounded up."""
    # An index that holds no pitch can only be matched by yaw.
    has_pitch = not held.any() or any(
        n for place, n in zip(BINS, held, strict=True) if place.pitch is not None
    )
    cells = (
        upright_cell_of(f.yaw, f.pitch, f.roll) if has_pitch else cell_of(f.yaw, None)
        for f in match
    )
    spread = binned(Counter(cells))
    shares = np.array([spread.get(place, 0) for place in BINS])
    quotas, remainders = np.divmod(shares * count, shares.sum())
    quotas[np.argsort(-remainders, kind="stable")[: count - quotas.sum()]] += 1
    return quotas
