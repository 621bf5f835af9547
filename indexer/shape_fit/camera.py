"""The fit's camera, which looks straight at the nose tip from a fixed distance.

A particle is one guess at a face: the focal length, the yaw, pitch and roll in radians and in the
order of `camera_rotation`, and then its shape.

A particle's shape is in the dimensions that the points show, those that move them most first: five
points show at most 12, however many modes there are. It may leave out the last ones. `weights`
gives the smallest weights of the modes that make its shape.
"""

import numpy as np

from indexer.arrays import Floats
from indexer.pose.convention import camera_angles
from indexer.shape_fit.shape import ShapeModel

DISTANCE = 1.0  # metres
MIN_STRETCH = 1e-6  # metres: a dimension that moves the points less is not seen
FOCAL, ROLL, ANGLES, POSE, SHAPE = 0, 3, slice(1, 4), slice(0, 4), slice(4, None)  # of a particle


class Camera:
    def __init__(self, model: ShapeModel) -> None:
        self.model = model
        self._mean = model.mean.T.reshape(-1, 1)
        moves = model.modes.T.reshape(model.mean.size, len(model.modes))
        u, stretch, vt = np.linalg.svd(moves, full_matrices=False)
        seen = stretch > MIN_STRETCH
        self._basis = u[:, seen] * stretch[seen]
        self.weights = vt[seen].T  # (modes, dimensions), in standard deviations

    def project(self, particles: Floats) -> Floats:
        """From (faces, numbers, particles) to (faces, 2, points, particles), from the nose tip."""
        (faces, _, count), kind, shape = particles.shape, particles.dtype, particles[:, SHAPE]
        shapes = self._basis[:, : shape.shape[1]].astype(kind) @ shape + self._mean.astype(kind)
        shapes = shapes.reshape(faces, 3, -1, count)
        x, y, z = shapes.swapaxes(0, 1)
        angles = particles[:, ANGLES, None].swapaxes(0, 1)
        cos_yaw, cos_pitch, cos_roll = np.cos(angles)
        sin_yaw, sin_pitch, sin_roll = np.sin(angles)
        # Three turns in a plane cost far less than a matrix for each particle.
        x, z = cos_yaw * x - sin_yaw * z, cos_yaw * z + sin_yaw * x
        y, z = cos_pitch * y + sin_pitch * z, cos_pitch * z - sin_pitch * y
        x, y = cos_roll * x - sin_roll * y, cos_roll * y + sin_roll * x
        zoom = particles[:, FOCAL, None] / (z + DISTANCE)
        return np.stack([x * zoom, y * zoom], axis=1)

    def rough_angles(self, points_xy: Floats, weights: Floats) -> Floats:
        """(faces, 3) degrees for (faces, points, 2), in closed form: a mean face, from afar.

        `weights` is (faces, points, 1).
        """
        mean = np.column_stack([self.model.mean, np.ones(len(self.model.mean))])
        linear = (np.linalg.pinv(mean * weights) @ (points_xy * weights))[:, :3]
        u, _, vt = np.linalg.svd(linear.swapaxes(1, 2), False)
        rows = u @ vt
        return camera_angles(np.concatenate([rows, np.cross(rows[:, :1], rows[:, 1:])], axis=1))
