"""The face template: which two eyes and which mouth, of the candidates, make a face."""

import numpy as np

from indexer.arrays import Floats
from indexer.methods.triangle.features import Candidates

# The limits hold over 99% of HELEN's and AFW's faces within 35° of yaw. Wider ones read more
# faces, and take more brows for eyes.
EYE_DISTANCE = (17.0, 38.0)  # pixels of the portrait
MAX_TILT = 25.0  # degrees, left over once the portrait is levelled
MOUTH_DEPTH = (0.65, 1.7)  # below the line of the eyes, in eye distances
MAX_MOUTH_SHIFT = 0.5  # to either side of the eyes' midpoint, in eye distances


def best_triangle(eyes: Candidates, mouths: Candidates) -> Floats | None:
    """The heaviest triple that fits, as (3, 2): the left eye, the right eye, the mouth."""
    eye, mouth = eyes.points_xy @ [1, 1j], mouths.points_xy @ [1, 1j]
    left, across = eye[:, None, None], eye[None, :, None] - eye[:, None, None]
    distance = abs(across)
    # Each mouth's place in a frame where the eyes are at 0 and 1.
    place = (mouth - left) / np.where(distance > 0, across, 1)
    fits = (
        (EYE_DISTANCE[0] <= distance)
        & (distance <= EYE_DISTANCE[1])
        & (abs(np.angle(across, deg=True)) <= MAX_TILT)
        & (MOUTH_DEPTH[0] <= place.imag)
        & (place.imag <= MOUTH_DEPTH[1])
        & (abs(place.real - 0.5) <= MAX_MOUTH_SHIFT)
    )
    if not fits.any():
        return None
    weights = eyes.weights[:, None, None] + eyes.weights[:, None] + mouths.weights
    first, second, third = np.unravel_index((weights * fits).argmax(), fits.shape)
    return np.array([eyes.points_xy[first], eyes.points_xy[second], mouths.points_xy[third]])
