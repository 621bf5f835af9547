"""Our six points among the usual 68 landmarks."""

from indexer.arrays import Floats

# Each eye is midway between its corners; the front of the lips, between the lips' outer midpoints.
PAIRS = [[36, 39], [42, 45], [30, 30], [48, 48], [54, 54], [51, 57]]
TRIANGLE = [0, 1, 5]  # the eyes and the lips, among the six


# The shape fit's five points, then ten more. The paper's experiment drops them from the last: the
# upper lids, the lower lids, the eyes' outer corners, the inner ones, the nose's base, the chin.
FIFTEEN = [
    *PAIRS[:5],
    *([n, n] for n in (8, 33, 39, 42, 36, 45)),
    *([40, 41], [46, 47], [37, 38], [43, 44]),
]


def six_points(landmarks_xy: Floats) -> Floats:
    """From (68, 2) to (6, 2), in the order of `indexer.records.Points`."""
    return landmarks_xy[PAIRS].mean(axis=1)
