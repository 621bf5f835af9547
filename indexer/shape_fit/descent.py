"""Gauss-Newton steps down the narrow valley that the swarm has found."""

import numpy as np

from indexer.arrays import Floats
from indexer.shape_fit.camera import SHAPE
from indexer.shape_fit.cost import LAPLACE_WIDTH, Cost

NUDGE = 1e-6  # for the slopes
STEPS = 5
# |weight| has no curvature, so each step swaps it for the parabola that touches it there, or at
# this many standard deviations if that is more. Less drives small weights to zero, and worsens the
# pose.
ROUNDED_TIP = 1.0


def descend(cost: Cost, start: Floats) -> Floats:
    """From (faces, numbers, 1), to the same. A face whose cost would rise stays where it is."""
    numbers, weights = start.shape[1], cost.camera.weights
    nudges, places = NUDGE * np.eye(numbers, numbers + 1, 1), start
    for _ in range(STEPS):
        misfits = cost.misfits(places + nudges)
        slopes = ((misfits[..., 1:] - misfits[..., :1]) / NUDGE).swapaxes(1, 2)
        sizes = abs(weights @ places[:, SHAPE]).clip(min=ROUNDED_TIP)
        stiffness = weights.T @ (weights / (2 * LAPLACE_WIDTH * sizes))
        curvature, slope = slopes @ slopes.swapaxes(1, 2), slopes @ misfits[..., :1]
        curvature[:, SHAPE, SHAPE] += stiffness
        slope[:, SHAPE] += stiffness @ places[:, SHAPE]
        places = places - np.linalg.solve(curvature, slope)
    return np.where((cost(places)[0] < cost(start)[0])[:, None], places, start)
