"""Shuts open eyes, and puts sunglasses on them, so that every kind of face is seen both ways."""

import cv2
import numpy as np
from numpy.random import Generator

from indexer.arrays import Floats, Pixels

# The mesh's vertices along each eye's upper and lower lid, from corner to corner.
LIDS = (
    ([33, 246, 161, 160, 159, 158, 157, 173, 133], [33, 7, 163, 144, 145, 153, 154, 155, 133]),
    ([362, 398, 384, 385, 386, 387, 388, 466, 263], [362, 382, 381, 380, 374, 373, 390, 249, 263]),
)


def shut(rng: Generator, patch: Pixels, upper_xy: Floats, lower_xy: Floats) -> Pixels:
    """Stretch the upper lid of a level eye down over it, lashes and all."""
    columns = np.arange(patch.shape[1], dtype=np.float32)
    width = float(np.ptp(upper_xy[:, 0]))
    upper, lower = (
        np.interp(columns + 0.5, *lid[lid[:, 0].argsort()].T) - 0.5 for lid in (upper_xy, lower_xy)
    )
    inside = ((lower - upper) / max((lower - upper).max(), 1e-3)).clip(0, 1) ** 0.5
    upper, lower = upper - 0.02 * width * inside, lower + 0.04 * width * inside
    top, lashes = upper - rng.uniform(0.25, 0.4) * width, rng.uniform(0.04, 0.09) * width
    rows = np.arange(len(patch), dtype=np.float32)[:, None]
    # The lashes slide down whole, and the skin above them stretches.
    along = ((rows - top) / np.maximum(lower - lashes - top, 1e-3)).clip(0, 1)
    source = np.where(rows <= lower, rows - along * (lower - upper), rows).astype(np.float32)
    across = np.broadcast_to(columns, patch.shape).copy()
    return cv2.remap(patch, across, source, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def wear_sunglasses(
    rng: Generator, crop: Pixels, eyes_xy: Floats, side: float, reflected: Pixels
) -> Pixels:
    """A dark lens over each of (n, 2) eyes of a level face, whose box's longer side is `side`."""
    lenses, size = np.zeros_like(crop), side * rng.uniform((0.27, 0.17), (0.36, 0.28))
    for x, y in eyes_xy.tolist():
        cv2.ellipse(lenses, ((x, y + 0.015 * side), tuple(size), 0), (255,), -1, cv2.LINE_AA)
    bridge = (eyes_xy - (0, 0.04 * side)).round().astype(np.int32)
    cv2.polylines(lenses, [bridge], False, (255,), max(round(0.025 * side), 1), cv2.LINE_AA)
    tint = rng.uniform(0, 35) + rng.uniform(0, 0.1) * crop + rng.random() ** 3 * 0.7 * reflected
    return (crop + lenses / 255 * (tint.clip(0, 255) - crop)).astype(np.uint8)
