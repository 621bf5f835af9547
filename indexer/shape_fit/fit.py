"""Fits a morphable shape, and its pose, to points in a photo."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from indexer.arrays import Floats
from indexer.pose.convention import camera_rotation
from indexer.shape_fit.camera import ANGLES, DISTANCE, Camera
from indexer.shape_fit.cost import Cost
from indexer.shape_fit.descent import descend
from indexer.shape_fit.shape import NOSE, ShapeModel
from indexer.shape_fit.swarm import Swarm

QUICK = Swarm(particles=32, steps=30)  # enough to find the valley, down which `descend` goes
WIDE = 60.0  # degrees: the prior's width when nothing is known, so that three widths span a turn
FOCAL_WIDTH = 1 / 3  # as a share of the focal length at which the mean face has the points' size
SHAPE_SPREAD = 0.15  # of the swarm's first shapes, in standard deviations
BATCH = 24  # faces at once: more would not fit the processor's cache


@dataclass(frozen=True)
class Prior:
    """What is known of each face's angles, in degrees and in the order of `camera_rotation`."""

    angles: Floats  # (faces, 3): the Gaussian's centre, and where the swarm starts
    widths: Floats  # (faces, 3)


@dataclass(frozen=True)
class Fits:
    rotations: Floats  # (faces, 3, 3)
    points_xy: Floats  # (faces, points, 2): where the fitted shape puts them
    residuals: Floats  # (faces,): the root of the mean squared distance from the given points


@dataclass(frozen=True)
class Fitter:
    model: ShapeModel
    swarm: Swarm = QUICK
    descends: bool = True

    @cached_property
    def _camera(self) -> Camera:
        return Camera(self.model)

    def fit(self, points_xy: Floats, noise: Floats | float, prior: Prior | None = None) -> Fits:
        """`points_xy` is (faces, points, 2), and holds at least one face.

        `noise` is the points' standard error, as a share of their usual distance from the nose
        tip: one number, or (faces, points). With no `prior`, the start is found in closed form.
        """
        camera, noses = self._camera, points_xy[:, NOSE, None]
        known = prior or Prior(camera.rough_angles(points_xy), np.full((len(noses), 3), WIDE))
        # The points are scaled to the size of the mean face in that pose: a focal length of 1.
        mean = self.model.mean[None] / DISTANCE
        turned = mean @ camera_rotation(known.angles).swapaxes(1, 2)
        scales = _size(points_xy - noses) / _size(turned[..., :2])
        given = (points_xy - noses) / scales
        errors = np.broadcast_to(noise, given.shape[:2])[:, None, :, None] * _size(mean[..., :2])
        centres = np.insert(np.radians(known.angles), 0, 1, axis=1)[..., None]
        widths = np.insert(np.radians(known.widths), 0, FOCAL_WIDTH, axis=1)[..., None]
        per_face = given.swapaxes(1, 2)[..., None], errors, centres, widths
        costs = (
            Cost(camera, prior is None, *(part[n : n + BATCH] for part in per_face))
            for n in range(0, len(given), BATCH)
        )
        best = np.concatenate([self._best(cost) for cost in costs])
        fitted = camera.project(best)[..., 0].swapaxes(1, 2) * scales + noses
        return Fits(
            camera_rotation(np.degrees(best[:, ANGLES, 0])),
            fitted,
            np.sqrt(np.square(fitted - points_xy).sum(axis=2).mean(axis=1)),
        )

    def _best(self, cost: Cost) -> Floats:
        shapes = np.zeros((len(cost.centre), cost.camera.weights.shape[1], 1))
        start = np.hstack([cost.centre, shapes])
        spread = np.hstack([cost.width, shapes + SHAPE_SPREAD])
        best = self.swarm.search(cost, start, spread)
        return descend(cost, best) if self.descends else best


def _size(points_xy: Floats) -> Floats:
    """(faces, 1, 1): the root of the mean squared distance of the first five from the origin."""
    return np.sqrt(np.square(points_xy[:, :5]).sum(axis=2).mean(axis=1))[:, None, None]
