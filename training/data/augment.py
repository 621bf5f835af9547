"""Random changes that make training photos as varied as a real library's."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from indexer.arrays import Floats, Pixels
from indexer.faces import boxes
from indexer.faces.view import View

LEVELS = np.linspace(0, 1, 256)
NOISE = np.random.default_rng(0).standard_normal((512, 512), np.float32)


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return low * math.exp(rng.random() * math.log(high / low))


def random_roll(rng: Generator, tilted: float, any_roll: float) -> float:
    """Nearly level, but for a share `tilted` of the calls, and a share `any_roll` all round.

    Of the latter, half are near a quarter turn, as a photo with no orientation tag is.
    """
    roll = rng.normal(0, 35 if rng.random() < tilted else 4)
    if rng.random() < any_roll:
        roll += 90 * int(rng.integers(1, 4)) if rng.random() < 0.5 else rng.uniform(30, 330)
    return roll


def view_boxes(view: View, boxes_xywh: Floats) -> Floats:
    """The boxes of the same faces in a view."""
    sizes = boxes.turned(boxes_xywh, np.array(view.roll))[..., 2:]
    return boxes.around(view.from_photo(boxes.centres(boxes_xywh)), sizes * view.zoom)


def frame(rng: Generator, crop: Pixels, view: View, photo_shape: tuple[int, ...]) -> Pixels:
    """Paint what lies beyond the photo black or white, like the border of a screenshot."""
    height, width = photo_shape
    corners = view.from_photo(np.array([[0, 0], [width, 0], [width, height], [0, height]]))
    inside = cv2.fillConvexPoly(np.zeros_like(crop), corners.round().astype(np.int32), (1,))
    return np.where(inside, crop, np.uint8(0 if rng.random() < 0.7 else 255))


def cover(rng: Generator, crop: Pixels, patch: Pixels) -> None:
    """Hide a random part of the crop behind a piece of `patch`, an image of the same size."""
    height, width = (int(n * rng.uniform(0.2, 0.55)) for n in crop.shape)
    top, left = rng.integers(crop.shape[0] - height), rng.integers(crop.shape[1] - width)
    crop[top : top + height, left : left + width] = patch[:height, :width]


def degrade(rng: Generator, crop: Pixels, blurred: float, max_blur: float) -> Pixels:
    """Change exposure, contrast and grain, and blur a share `blurred` of the crops."""
    if rng.random() < blurred:
        crop = cv2.GaussianBlur(crop, (0, 0), rng.uniform(0.4, max_blur))
    gain = rng.uniform(0.15, 0.6) if rng.random() < 0.12 else rng.uniform(0.7, 1.2)
    lift = rng.uniform(0, max(1 - gain, 0)) if rng.random() < 0.3 else 0
    tones = (LEVELS ** log_uniform(rng, 0.65, 1.55) * gain + lift).clip(0, 1) * 255
    crop = cv2.LUT(crop, tones.round().astype(np.uint8))
    return grain(rng, crop, rng.uniform(1, 7) * gain) if rng.random() < 0.2 else crop


def grain(rng: Generator, levels: Floats, deviation: float) -> Pixels:
    """The grey levels, with normal noise added, as uint8."""
    top, left = (rng.integers(len(NOISE) - n) for n in levels.shape)
    noise = NOISE[top : top + levels.shape[0], left : left + levels.shape[1]]
    return (levels + noise * deviation + 0.5).clip(0, 255).astype(np.uint8)
