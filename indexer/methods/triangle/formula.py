"""Yaw and roll from the triangle of the two eyes and the front of the lips."""

import math

import numpy as np
from numpy.typing import ArrayLike

from indexer.arrays import Floats
from indexer.errors import UsageError


def triangle_yaw(eyes_xy: ArrayLike, mouth_xy: ArrayLike) -> float:
    """Yaw in degrees, positive to the image's right; to be trusted within about 30°.

    `eyes_xy` is (2, 2), the image's left eye first. `mouth_xy` is (2,): the front of the lips. The
    midpoint of the mouth's corners won't do, for it lies in nearly the same plane as the eyes.
    """
    try:
        eyes, mouth = np.asarray(eyes_xy, float), np.asarray(mouth_xy, float)
    except (TypeError, ValueError) as error:
        raise UsageError(f"The eyes and the mouth must be arrays of numbers: {error}") from error
    if eyes.shape != (2, 2) or mouth.shape != (2,):
        raise UsageError(
            f"The eyes need shape (2, 2) and the mouth (2,), not {eyes.shape} and {mouth.shape}."
        )
    if not (np.isfinite(eyes).all() and np.isfinite(mouth).all()):
        raise UsageError("The eyes and the mouth must be finite numbers.")
    left, right, lips = (complex(*point) for point in (*eyes, mouth))
    # The mouth's place in a frame where the eyes are at 0 and 1.
    place = (lips - left) / (right - left) if right != left else 0j
    if abs(place.imag) < 1e-9:
        raise UsageError("The eyes and the mouth lie on one line, so they make no triangle.")
    at_left = math.atan2(abs(place.imag), place.real)
    at_right = math.atan2(abs(place.imag), 1 - place.real)
    at_mouth = math.pi - at_left - at_right
    return math.degrees(math.atan2(at_right - at_left, at_mouth))


def eye_line_roll(eyes_xy: Floats) -> float:
    """Roll in degrees, positive clockwise. `eyes_xy` is (2, 2), the image's left eye first."""
    across, down = eyes_xy[1] - eyes_xy[0]
    return math.degrees(math.atan2(down, across))
