"""What training takes from MediaPipe's mesh of 468 points.

A stored mesh is (468, 3), from the centre of its face's box and in units of that box's longer side.
"""

import numpy as np

from indexer.arrays import Floats
from indexer.faces import boxes
from indexer.pose.convention import nearest_rotation

# The two vertices that each of the face net's six points lies midway between.
SIX_POINTS = [[33, 133], [362, 263], [1, 4], [61, 61], [291, 291], [0, 17]]
CHIN = 152


def to_stored(mesh: Floats, box_xywh: Floats) -> Floats:
    return ((mesh - (*boxes.centres(box_xywh), 0)) / boxes.sides(box_xywh)).astype(np.float16)


def in_photo(stored: Floats, box_xywh: Floats) -> Floats:
    """Back in the photo's pixels. It takes one mesh and its box, or (n, points, 3) and (n, 4)."""
    mesh = stored.astype(float) * boxes.sides(box_xywh)[..., None, None]
    mesh[..., :2] += boxes.centres(box_xywh)[..., None, :]
    return mesh


def rigid_rotations(meshes: Floats, rough_rotations: Floats) -> Floats:
    """For each mesh, the rotation that best lays the mean mesh on it.

    The mean is taken with each mesh turned back by its rough rotation, so both have one level.
    """
    centred = meshes.astype(np.float32)
    centred -= centred.mean(axis=1, keepdims=True)
    mean = (centred @ rough_rotations.astype(np.float32)).mean(axis=0)
    return nearest_rotation((centred.swapaxes(1, 2) @ mean).astype(float))
