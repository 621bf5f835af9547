"""Fits 68 landmarks that were found elsewhere, whichever way their source places them.

Sources differ. 3D-style ones put each point where it lies on the head. Those that follow people's
drawings, as dlib does, put the jaw on the outline that shows, and the brows and the nose a few
millimetres from there, which would read as about 9° of pitch. So each face is fitted both ways.
"""

import numpy as np

from indexer.arrays import Floats, Mask
from indexer.pose.convention import camera_angles
from indexer.shape_fit.fit import WIDE, Fits, Fitter, Prior
from indexer.shape_fit.landmarks import CHIN, COUNT, JAW, midpoints
from indexer.shape_fit.shape import ShapeModel
from indexer.shape_fit.swarm import NO_SWARM, Swarm

COMPONENTS, EXPRESSIONS = 25, 20
EXACT_COMPONENTS, EXACT_EXPRESSIONS = 50, 32  # exact points show more of each
SWARM = Swarm(particles=24, steps=12)
# Standard errors, in metres. No two sources agree on the jaw, so it counts for little.
NOISE, CHIN_NOISE, JAW_NOISE = 0.0015, 0.0022, 0.022
DRAWN_COST_SHARE = (
    0.82  # the drawn style is believed if its fit costs less than this of the other's
)
# Points whose first fit costs less than this are exact: real landmarks cost about twice as much.
# They are fitted again at this standard error, as is the side of the jaw that faces the viewer,
# which no source slides. If that fit costs too much, the jaw lies elsewhere, and the first stands.
EXACT_COST, EXACT_NOISE, MAX_EXACT_COST = 75.0, 0.0005, 150.0
FAR_SIDE_COST = 25.0  # the far side then joins in, unless it adds more than this to the cost
FAR_SIDE = 0.005  # metres: a jaw point is on the far side if the head's turn moves it this far away


class LandmarkFitter:
    def __init__(self, full_model: ShapeModel, components: int | None) -> None:
        usual, exact = (COMPONENTS, EXACT_COMPONENTS) if components is None else (components,) * 2
        model = full_model.dense(usual, EXPRESSIONS)
        self._first = Fitter(model, SWARM, descents=2)
        self._drawn = Fitter(model.as_drawn(), NO_SWARM, descents=2)
        self._exact = Fitter(full_model.dense(exact, EXACT_EXPRESSIONS), NO_SWARM, descents=2)
        noise = np.full((COUNT, 1), NOISE)
        noise[JAW], noise[CHIN] = JAW_NOISE, CHIN_NOISE
        self._noise = midpoints(noise, model.pairs)[:, 0]

    def fit(self, landmarks_xy: Floats) -> Fits:
        """`landmarks_xy` is (faces, 68, 2), and holds at least one face."""
        points = midpoints(landmarks_xy, self._first.model.pairs)
        fits = self._first.fit(points, self._noise)

        def again(fitter: Fitter, rows: Mask, noise: Floats, max_cost: Floats) -> None:
            if rows.any():
                start = camera_angles(fits.rotations[rows])
                other = fitter.fit(
                    points[rows], noise[rows], Prior(start, np.full_like(start, WIDE))
                )
                better = other.costs < max_cost[rows]
                for name, column in vars(fits).items():
                    column[np.flatnonzero(rows)[better]] = getattr(other, name)[better]

        exact, rough = fits.costs < EXACT_COST, np.tile(self._noise, (len(points), 1))
        far = fits.rotations[:, 2, :1] * self._first.model.mean[:, 0] > FAR_SIDE
        fine = np.where(far & (rough == JAW_NOISE), JAW_NOISE, EXACT_NOISE)
        again(self._drawn, ~exact, rough, DRAWN_COST_SHARE * fits.costs)
        again(self._exact, exact, fine, np.full(len(points), MAX_EXACT_COST))
        again(self._exact, exact, np.full_like(fine, EXACT_NOISE), fits.costs + FAR_SIDE_COST)
        return fits
