"""Gauss-Newton steps down the narrow valley that the swarm has found."""

import numpy as np

from indexer.arrays import Floats
from indexer.shape_fit.camera import SHAPE
from indexer.shape_fit.cost import LAPLACE_WIDTH, Cost

# The steps over which slopes are taken, in single precision. The points move in step with the
# shape, so its nudge can be large.
POSE_NUDGE, SHAPE_NUDGE = 5e-4, 0.5
# |weight| has no curvature, so each step swaps it for the parabola that touches it there, or at
# this many standard deviations if that is more. Less drives small weights to zero, and worsens the
# pose.
ROUNDED_TIP = 1.0


def descend(cost: Cost, start: Floats, steps: int) -> Floats:
    """From (faces, numbers, 1), to the same. A face whose cost would rise stays where it is."""
    numbers, weights = start.shape[1], cost.camera.weights
    nudges = np.where(np.arange(numbers) < SHAPE.start, POSE_NUDGE, SHAPE_NUDGE)[:, None]
    nudged, places = (nudges * np.eye(numbers, numbers + 1, 1)).astype(np.float32), start
    rough = cost.single_precision()
    for _ in range(steps):
        around = rough.misfits(places.astype(np.float32) + nudged)
        slopes = (around[..., 1:] - around[..., :1]).swapaxes(1, 2) / nudges
        sizes = abs(weights @ places[:, SHAPE]).clip(min=ROUNDED_TIP)
        stiffness = weights.T @ (weights / (2 * LAPLACE_WIDTH * sizes))
        curvature, slope = slopes @ slopes.swapaxes(1, 2), slopes @ around[..., :1]
        curvature[:, SHAPE, SHAPE] += stiffness
        slope[:, SHAPE] += stiffness @ places[:, SHAPE]
        places = places - np.linalg.solve(curvature, slope)
    return np.where((cost(places)[0] < cost(start)[0])[:, None], places, start)
