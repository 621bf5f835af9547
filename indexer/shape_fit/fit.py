"""Fits a morphable shape, and its pose, to points in a photo."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from indexer.arrays import Floats
from indexer.pose.convention import camera_rotation
from indexer.shape_fit.camera import ANGLES, DISTANCE, SHAPE, Camera
from indexer.shape_fit.cost import Cost
from indexer.shape_fit.descent import descend
from indexer.shape_fit.shape import ShapeModel
from indexer.shape_fit.swarm import Swarm

QUICK = Swarm(particles=32, steps=30)  # enough to find the valley, down which `descend` goes
WIDE = 60.0  # degrees: the prior's width when nothing is known, so that three widths span a turn
FOCAL_WIDTH = 1 / 3  # as a share of the focal length at which the mean face has the points' size
SHAPE_SPREAD = 0.15  # of the swarm's first shapes, in standard deviations
SWARM_DIMENSIONS = 12  # of shape: all that five points show. Finer ones are left to the descent.
BATCH = 16  # faces at once: more would not fit the processor's cache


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
    costs: Floats  # (faces,)


@dataclass(frozen=True)
class Fitter:
    model: ShapeModel
    swarm: Swarm = QUICK
    descents: int = 5  # Gauss-Newton steps after the swarm

    @cached_property
    def _camera(self) -> Camera:
        return Camera(self.model)

    def fit(self, points_xy: Floats, noise: Floats | float, prior: Prior | None = None) -> Fits:
        """`points_xy` is (faces, points, 2), and holds at least one face.

        `noise` is the points' standard error, in metres on the face: one number, or
        (faces, points). With no `prior`, the start is found in closed form.
        """
        camera, faces = self._camera, len(points_xy)
        errors = np.broadcast_to(noise, points_xy.shape[:2])[..., None] / DISTANCE
        given = points_xy - points_xy.mean(axis=1, keepdims=True)
        known = prior or Prior(camera.rough_angles(given, 1 / errors), np.full((faces, 3), WIDE))
        # The points are scaled to the size of the mean face in that pose: a focal length of 1.
        turned = self.model.mean / DISTANCE @ camera_rotation(known.angles).swapaxes(1, 2)
        scales = _size(given, errors) / _size(turned[..., :2], errors)
        centres = np.insert(np.radians(known.angles), 0, 1, axis=1)[..., None]
        widths = np.insert(np.radians(known.widths), 0, FOCAL_WIDTH, axis=1)[..., None]
        per_face = (given / scales).swapaxes(1, 2)[..., None], errors[:, None], centres, widths
        angles, gaps, costs = [], [], []
        for start in range(0, faces, BATCH):
            cost = Cost(camera, prior is None, *(part[start : start + BATCH] for part in per_face))
            best = self._best(cost)
            angles.append(np.degrees(best[:, ANGLES, 0]))
            gaps.append(cost.gaps(best)[..., 0].swapaxes(1, 2))
            costs.append(cost(best)[0][:, 0])
        gaps_xy = np.concatenate(gaps) * scales
        return Fits(
            rotations=camera_rotation(np.concatenate(angles)),
            points_xy=points_xy + gaps_xy,
            residuals=np.sqrt(np.square(gaps_xy).sum(axis=2).mean(axis=1)),
            costs=np.concatenate(costs),
        )

    def _best(self, cost: Cost) -> Floats:
        shapes = np.zeros((len(cost.centre), cost.camera.weights.shape[1], 1))
        best = np.hstack([cost.centre, shapes])
        spread = np.hstack([cost.width, shapes + SHAPE_SPREAD])
        searched = np.s_[:, : SHAPE.start + SWARM_DIMENSIONS]
        start = best[searched].astype(np.float32)
        best[searched] = self.swarm.search(cost.single_precision(), start, spread[searched])
        return descend(cost, best, self.descents)


def _size(points_xy: Floats, errors: Floats) -> Floats:
    """(faces, 1, 1): the points' usual distance from their centre. Unsure ones count for less."""
    shares = errors**-2 / (errors**-2).sum(axis=1, keepdims=True)
    centred = points_xy - (shares * points_xy).sum(axis=1, keepdims=True)
    return np.sqrt((shares * centred**2).sum(axis=(1, 2), keepdims=True))
