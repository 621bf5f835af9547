"""Random faces of a shape model, photographed at many poses, and a fit's errors on them."""

from dataclasses import dataclass

import numpy as np

from indexer.arrays import Floats
from indexer.evaluation.measures import Errors
from indexer.pose.convention import angle_between, camera_angles, camera_rotation, to_rotation
from indexer.shape_fit.camera import DISTANCE
from indexer.shape_fit.shape import ShapeModel

FOCAL_PIXELS = 1000  # it puts the eyes about 60 px apart
REAL_ROLL = 5  # degrees: the scale of the Cauchy distribution that real heads' rolls follow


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
            "rotation": Errors.of(angle_between(*map(camera_rotation, (self.fitted, self.true)))),
        }


@dataclass(frozen=True)
class Shots:
    points_xy: Floats  # (n, points, 2)
    angles: Floats  # (n, 3), in the order of `camera_rotation`

    def misses(self, rotations: Floats) -> Misses:
        return Misses(self.angles, camera_angles(rotations))


def photograph(model: ShapeModel, faces: int, max_angle: int = 90, noise: float = 0) -> Shots:
    """The paper's protocol: each face at every 10° of yaw and of pitch, with no roll.

    `noise` is in pixels. It is seeded.
    """
    rng = np.random.default_rng(0)
    weights = rng.standard_normal((faces, len(model.components)))
    shapes = model.mean + np.tensordot(weights, model.components, 1)
    steps = range(-max_angle, max_angle + 1, 10)
    angles = np.array([(yaw, pitch, 0.0) for yaw in steps for pitch in steps] * faces)
    points = _project(shapes.repeat(len(steps) ** 2, axis=0), camera_rotation(angles))
    return Shots(points + rng.normal(0, noise, points.shape), angles)


def snapshots(model: ShapeModel, count: int, any_roll: bool) -> Shots:
    """Each a new face with a new expression, within 80° of yaw and 60° of pitch. It is seeded.

    The heads are rolled as real ones are, or with `any_roll`, all the way round.
    """
    rng = np.random.default_rng(0)
    shapes = model.mean + np.tensordot(
        rng.standard_normal((count, len(model.modes))), model.modes, 1
    )
    angles = rng.uniform((-80, -60, -180), (80, 60, 180), (count, 3))
    if not any_roll:
        angles[:, 2] = REAL_ROLL * rng.standard_cauchy(count)
    return Shots(_project(shapes, to_rotation(angles)), camera_angles(to_rotation(angles)))


def _project(shapes: Floats, rotations: Floats) -> Floats:
    turned = shapes @ rotations.swapaxes(1, 2)
    return FOCAL_PIXELS * turned[..., :2] / (turned[..., 2:] + DISTANCE)
