"""The triangle's corners among the usual 68 landmarks."""

from indexer.arrays import Floats

# Each eye is midway between its corners; the front of the lips, between the lips' outer midpoints.
PAIRS = [[36, 39], [42, 45], [51, 57]]


def triangle_of(landmarks_xy: Floats) -> Floats:
    """From (68, 2) to (3, 2): the image's left eye, its right eye, the front of the lips."""
    corners: Floats = landmarks_xy[PAIRS].mean(axis=1)
    return corners
