"""Makes a clear face as hard as real ones get: backlit, masked, cut by the frame, or tiny."""

import cv2
import numpy as np
from numpy.random import Generator

from indexer.arrays import Floats, Pixels
from indexer.faces import boxes
from indexer.faces.view import View
from training.data.augment import grain, log_uniform

GAMMA = 2.2  # from grey levels to light
# The outline of a mask on a frontal head, from the nose tip and in box sides: x right, y down and
# z away. The first three points are its upper edge.
HALF_MASK = np.array(
    [
        (0, -0.12, 0.05),
        (0.2, -0.07, 0.18),
        (0.35, -0.04, 0.42),
        (0, 0.02, -0.01),
        (0, 0.2, 0.02),
        (0.31, 0.22, 0.42),
        (0.18, 0.38, 0.22),
        (0, 0.43, 0.12),
    ]
)


def backlight(rng: Generator, crop: Pixels, heads_xywh: Floats) -> Pixels:
    """Dim the people whose faces have these (n, 4) boxes, and brighten what is behind them."""
    people = np.zeros(crop.shape, np.float32)
    for (x, y), side in zip(boxes.centres(heads_xywh), boxes.sides(heads_xywh), strict=True):
        head = (x, y - side * rng.uniform(0, 0.15)), side * rng.uniform((0.85, 1.1), (1.5, 1.7))
        body = (x + side * rng.normal(0, 0.2), y + 1.4 * side), side * rng.uniform(1.4, 2.6, 2)
        for centre, axes in (head, body):
            cv2.ellipse(people, (centre, tuple(axes), rng.normal(0, 10)), (1,), -1)
    people = cv2.GaussianBlur(people, (0, 0), log_uniform(rng, 0.5, 3))  # type: ignore[assignment]
    light = (crop / np.float32(255)) ** GAMMA
    dimmed = light / 2 ** rng.uniform(1, 6.2) + rng.uniform(0, 0.1) ** 2
    behind = light * rng.uniform(0.5, 3) + rng.uniform(0.1, 1)
    levels = (behind + people * (dimmed - behind)).clip(0, 1) ** (1 / GAMMA) * 255
    return grain(rng, levels, rng.uniform(0, 1.5))


def wear_mask(
    rng: Generator, crop: Pixels, nose_xy: Floats, side: float, rotation: Floats, cloth: Pixels
) -> Pixels:
    """Cover the nose and mouth, with a plain shade or some of the pattern in `cloth`."""
    half = HALF_MASK.copy()
    half[:3, 1] += rng.uniform(-0.08, 0.1)
    outline = np.vstack([half, half * (-1, 1, 1)]) * rng.uniform(0.9, 1.25, 3)
    outline += rng.normal(0, 0.012, outline.shape)
    hull = cv2.convexHull(((nose_xy + side * outline @ rotation[:2].T) * 16).astype(np.int32))
    covered = cv2.fillConvexPoly(np.zeros_like(crop), hull, (255,), cv2.LINE_AA, 4) / 255
    shade = rng.uniform(10, 250) + max(rng.uniform(-0.4, 0.6), 0) * (cloth - cloth.mean())
    return (crop + covered * (shade.clip(0, 255) - crop)).astype(np.uint8)


def close_up(rng: Generator, photo: Pixels, view: View, box_xywh: Floats) -> tuple[Pixels, View]:
    """The photo cut so tightly that parts of this face are lost, and the same view of it."""
    centre = boxes.centres(box_xywh) + rng.normal((0, 0.04), 0.05) * box_xywh[2:]
    reach = boxes.sides(box_xywh) * rng.uniform(0.27, 0.55) * rng.uniform(0.9, 1.15, 2)
    size = np.array(photo.shape[::-1])
    left, top = (centre - reach).clip(0, size - 1).astype(int)
    right, bottom = (centre + reach).clip(0, size - 1).astype(int) + 1
    return photo[top:bottom, left:right], view._replace(x=view.x - left, y=view.y - top)


def coarsen(rng: Generator, crop: Pixels, zoom: float) -> Pixels:
    """As if the photo had `zoom` times the pixels across, and had been saved as a JPEG."""
    small = cv2.resize(crop, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    return cv2.resize(compress(small, int(rng.integers(35, 96))), crop.shape[::-1])


def compress(grey: Pixels, quality: int) -> Pixels:
    _, jpeg = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
