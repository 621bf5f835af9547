"""The usual 68 landmarks, in the order of dlib and face-alignment, and our points among them."""

import numpy as np

from indexer.arrays import Floats

COUNT = 68
JAW = slice(0, 17)  # from the subject's right ear, round the chin, to the left one
CHIN = slice(7, 10)
# Where each goes in a mirror: the jaw, the brows, the nose, the eyes, the outer and the inner lips.
MIRRORED = np.r_[
    16:-1:-1, 26:16:-1, 27:31, 35:30:-1, 45:41:-1, 47, 46, 39:35:-1, 41, 40,
    54:47:-1, 59:54:-1, 64:59:-1, 67:64:-1,
]  # fmt: skip

# The lines that draw a face: the jaw, the brows, the nose's ridge and base; then closed loops.
STROKES = [[*range(a, b)] for a, b in ((0, 17), (17, 22), (22, 27), (27, 31), (31, 36))]
STROKES += [[*range(a, b), a] for a, b in ((36, 42), (42, 48), (48, 60), (60, 68))]

# Our six points, each midway between two landmarks: the eyes between their corners, and the front
# of the lips between the lips' outer midpoints.
PAIRS = [(36, 39), (42, 45), (30, 30), (48, 48), (54, 54), (51, 57)]
TRIANGLE = [0, 1, 5]  # the eyes and the lips, among the six
FIVE = PAIRS[:5]
# The five, then ten more. The swarm paper's experiment drops them from the last: the upper lids,
# the lower lids, the eyes' outer corners, the inner ones, the nose's base, the chin.
FIFTEEN = [
    *FIVE,
    *((n, n) for n in (8, 33, 39, 42, 36, 45)),
    *((40, 41), (46, 47), (37, 38), (43, 44)),
]
EVERY = [(n, n) for n in range(COUNT)]


def midpoints(landmarks: Floats, pairs: list[tuple[int, int]]) -> Floats:
    """From (..., 68, axes), the point midway between each pair."""
    return landmarks[..., pairs, :].mean(axis=-2)


def six_points(landmarks_xy: Floats) -> Floats:
    """From (68, 2) to (6, 2), in the order of `indexer.records.Points`."""
    return midpoints(landmarks_xy, PAIRS)
