"""Random faces of a shape model, photographed over a grid of poses, and a fit's errors on them."""

from dataclasses import dataclass

import numpy as np

from indexer.arrays import Floats
from indexer.evaluation.measures import Errors
from indexer.pose.convention import camera_angles, camera_rotation
from indexer.shape_fit.camera import DISTANCE
from indexer.shape_fit.shape import ShapeModel

FOCAL_PIXELS = 1000  # it puts the eyes about 60 px apart


@dataclass(frozen=True)
class Misses:
    """Angles are (n, 3), in the order of `camera_rotation`."""

    true: Floats
    fitted: Floats

    def errors(self) -> dict[str, Errors]:
        defined = abs(self.true[:, 1]) < 90
        return {
            "yaw": Errors.between(self.fitted[defined, 0], self.true[defined, 0]),
            "pitch": Errors.between(self.fitted[:, 1], self.true[:, 1]),
        }


@dataclass(frozen=True)
class Shots:
    points_xy: Floats  # (n, points, 2)
    angles: Floats  # (n, 3), in the order of `camera_rotation`

    def misses(self, rotations: Floats) -> Misses:
        return Misses(self.angles, camera_angles(rotations))


def photograph(
    model: ShapeModel, faces: int, max_angle: int = 90, max_roll: float = 0, noise: float = 0
) -> Shots:
    """Each face at every 10° of yaw and of pitch. `noise` is in pixels. It is seeded."""
    rng = np.random.default_rng(0)
    weights = rng.standard_normal((faces, len(model.components)))
    shapes = model.mean + np.tensordot(weights, model.components, 1)
    steps = range(-max_angle, max_angle + 1, 10)
    angles = np.array([(yaw, pitch, 0.0) for yaw in steps for pitch in steps] * faces)
    angles[:, 2] = rng.uniform(-max_roll, max_roll, len(angles))
    turned = shapes.repeat(len(steps) ** 2, axis=0) @ camera_rotation(angles).swapaxes(1, 2)
    points = FOCAL_PIXELS * turned[..., :2] / (turned[..., 2:] + DISTANCE)
    return Shots(points + rng.normal(0, noise, points.shape), angles)
