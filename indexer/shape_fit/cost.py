"""The fit's cost: misplaced points, a Laplace prior on the shape and a Gaussian one on the pose."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from indexer.arrays import Floats
from indexer.shape_fit.camera import POSE, ROLL, SHAPE, Camera

LAPLACE_WIDTH = 1 / math.sqrt(2)  # in standard deviations: it matches a component's variance
# Heads in photos are mostly upright, and sometimes far from it: the rolls of the training faces
# follow a Cauchy distribution of about this scale, in radians.
USUAL_ROLL = math.radians(4)


@dataclass(frozen=True)
class Cost:
    """For a batch of faces. Each array's last axis has length 1, to pair with the particles."""

    camera: Camera
    usual_roll: bool  # whether to add that prior to the Gaussian one
    points_xy: Floats  # (faces, 2, points, 1), from any origin
    noise: Floats  # (faces, 1, points, 1): each point's standard error
    centre: Floats  # (faces, 4, 1): the pose prior's
    width: Floats  # (faces, 4, 1)

    @cached_property
    def _shares(self) -> Floats:
        """(faces, 1, 1, points): how much each point counts toward the face's place."""
        precision = self.noise.swapaxes(2, 3) ** -2
        return precision / precision.sum(axis=3, keepdims=True)

    def gaps(self, particles: Floats) -> Floats:
        """(faces, 2, points, particles): from each point to the best-placed shape's."""
        gaps = self.camera.project(particles) - self.points_xy
        return gaps - self._shares @ gaps

    def single_precision(self) -> "Cost":
        """The same cost, twice as quick, for particles of that type."""
        arrays = {name: getattr(self, name) for name in ("points_xy", "noise", "centre", "width")}
        return replace(self, **{name: each.astype(np.float32) for name, each in arrays.items()})

    def misfits(self, particles: Floats) -> Floats:
        """(faces, terms, particles): what is squared in the cost, each over its standard error."""
        faces, _, count = particles.shape
        misplaced = self.gaps(particles) / self.noise
        terms = [
            misplaced.reshape(faces, -1, count),
            (particles[:, POSE] - self.centre) / self.width,
        ]
        if self.usual_roll:
            tilt = 2 * np.sin(particles[:, ROLL, None] / 2) / USUAL_ROLL
            terms.append(np.copysign(np.sqrt(2 * np.log1p(tilt * tilt)), tilt))
        return np.concatenate(terms, axis=1)

    def __call__(self, particles: Floats) -> tuple[Floats, Floats]:
        """The cost, and the shape prior's part of it: each (faces, particles)."""
        shape = particles[:, SHAPE]
        weights = self.camera.weights[:, : shape.shape[1]].astype(shape.dtype) @ shape
        unlikely = abs(weights).sum(axis=1) / LAPLACE_WIDTH
        return np.square(self.misfits(particles)).sum(axis=1) + unlikely, unlikely
