"""Finds the few photos that each new one may look like, without comparing every pair.

The hashes are sorted many times, each time by other bytes. Two that differ in few bits end up side
by side in some of those orders.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from indexer.arrays import Floats
from indexer.look_alikes.signing import HASH_BYTES

ORDERS = 48  # more find more of the heavier edits, and take longer
WINDOW = 3  # hashes before it in an order, with which each is compared
BURST_WINDOW = 12  # the same as they were indexed, which puts a burst's frames together
MAX_DIFFERING_BITS = 34  # of 128. Unrelated pictures differ in about 60.
KEPT = 3  # candidates for each hash


class Candidates:
    def __init__(self, hashes_by_id: Iterable[tuple[int, bytes]], first_new_id: int) -> None:
        """The photos come by rising id. A candidate always has a lower id than its photo."""
        packed, ids = bytearray(), bytearray()
        for media_id, hashes in hashes_by_id:
            packed += hashes
            ids += media_id.to_bytes(8, "little") * (len(hashes) // HASH_BYTES)
        self._ids = np.frombuffer(ids, "<i8")
        self._words = np.frombuffer(packed, np.uint64).reshape(-1, HASH_BYTES // 8)
        self._first = int(np.searchsorted(self._ids, first_new_id))
        # For each new hash, the places of the nearest earlier ones, and their differing bits.
        self._nearest = np.zeros((len(self._ids) - self._first, KEPT), np.int32)
        self._bits = np.full(self._nearest.shape, MAX_DIFFERING_BITS + 1, np.uint8)
        as_indexed = np.arange(max(self._first - BURST_WINDOW, 0), len(self._ids))
        self._compare_neighbours(as_indexed, BURST_WINDOW)
        for places in self._orders():
            self._compare_neighbours(places, WINDOW)

    def of(self, media_id: int) -> list[int]:
        """The ids of a new photo's candidates, the likeliest first."""
        start, end = self._ids.searchsorted((media_id, media_id + 1)) - self._first
        found = zip(self._bits[start:end].flat, self._nearest[start:end].flat, strict=True)
        near = sorted(pair for pair in found if pair[0] <= MAX_DIFFERING_BITS)
        return [*dict.fromkeys(int(self._ids[place]) for _, place in near)]

    def _orders(self) -> Iterator[Floats]:
        """The hashes' places, sorted by three of their bytes: by other ones each time."""
        columns = self._words.view(np.uint8).T.copy()
        for n in range(ORDERS):
            first, step = n % HASH_BYTES, n // HASH_BYTES + 1
            high, middle, low = (columns[(first + k * step) % HASH_BYTES] for k in range(3))
            buckets = high.astype(np.uint16) << 8 | middle
            # Only the buckets that hold a new hash are sorted, so a few new photos cost little.
            wanted = np.bincount(buckets[self._first :], minlength=2**16) > 0
            places = np.flatnonzero(wanted[buckets])
            yield places[np.lexsort((low[places], buckets[places]))]

    def _compare_neighbours(self, places: Floats, window: int) -> None:
        words = self._words.take(places, axis=0).T
        for back in range(1, window + 1):
            bits = np.add(*np.bitwise_count(words[:, back:] ^ words[:, :-back]))
            near = np.flatnonzero(bits <= MAX_DIFFERING_BITS)
            earlier, later = np.sort([places[near], places[near + back]], axis=0)
            self._keep_nearer(later, earlier, bits[near])

    def _keep_nearer(self, places: Floats, others: Floats, bits: Floats) -> None:
        wanted = (places >= self._first) & (self._ids[others] != self._ids[places])
        places, others, bits = places[wanted], others[wanted], bits[wanted]
        rows, slots = places - self._first, self._ids[others] % KEPT  # so no photo fills them all
        nearer = bits < self._bits[rows, slots]
        self._bits[rows[nearer], slots[nearer]] = bits[nearer]
        self._nearest[rows[nearer], slots[nearer]] = others[nearer]
