"""The pso method: the net's reading, refined by fitting a 3D shape to the landmark net's points."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from indexer.arrays import Floats
from indexer.faces.landmark_net import LandmarkNet
from indexer.methods.net import NetMethod
from indexer.methods.reading import Reading, Refinement, Sightings, tidy
from indexer.pose.convention import Z, about, camera_angles, to_angles
from indexer.shape_fit.fit import Fitter, Prior
from indexer.shape_fit.landmarks import midpoints
from indexer.shape_fit.model_files import read_shape_model
from indexer.shape_fit.swarm import Swarm

COMPONENTS, EXPRESSIONS = 20, 10  # the net's points are too rough to show more
SWARM, DESCENTS = Swarm(particles=24, steps=12), 2
BOX_METRES = 0.19  # the usual size, on a real face, of its box's longer side
# A landmark's standard error is multiplied by this, since neighbours err together.
NOISE_FACTOR = 1.8
WIDTH_PER_UNCERTAINTY = 0.25  # the uncertainty is of the whole rotation; a width, of one angle


def landmark_fitter(shape: Path) -> Fitter:
    return Fitter(
        read_shape_model(shape).dense(COMPONENTS, EXPRESSIONS).as_drawn(), SWARM, DESCENTS
    )


def fit_noise(errors: Floats, sides: Floats) -> Floats:
    """From (faces, 68) standard errors and (faces,) box sides, both in pixels, to metres."""
    return NOISE_FACTOR * BOX_METRES * errors / sides[:, None]


class PsoMethod:
    NEEDS_COLOUR = False

    def __init__(self, landmarks: Path, shape: Path) -> None:
        self._net = LandmarkNet(landmarks)
        self._fitter = landmark_fitter(shape)

    def read(self, seen: Sightings) -> list[Reading]:
        readings = NetMethod().read(seen)
        posed = np.flatnonzero([reading.refusal is None for reading in readings])
        if not len(posed):
            return readings
        heads, scales = seen.heads[posed], seen.scales[posed]
        marks = self._net.look([photo.grey for photo in seen.photos], heads)
        points, errors = marks.points_xy * scales, fit_noise(marks.errors, heads.sides)
        pairs = self._fitter.model.pairs
        # Each face is fitted upright: on its side, its yaw would read as a steep pitch.
        turns = about(Z, heads.rolls)
        fits = self._fitter.fit(
            midpoints(points, pairs) @ turns[:, :2, :2],
            errors[:, pairs].mean(axis=2),
            self._prior(turns.swapaxes(1, 2) @ heads.rotations, heads.uncertainties),
        )
        fitted = fits.points_xy @ turns[:, :2, :2].swapaxes(1, 2)
        for n, (row, angles) in enumerate(
            zip(posed, to_angles(turns @ fits.rotations), strict=True)
        ):
            yaw, pitch, roll, residual = map(tidy, (*angles, fits.residuals[n]))
            before = readings[row].face
            face = replace(before, yaw=yaw, pitch=pitch, roll=roll, residual=residual)
            stages = Refinement(before, points[n], marks.errors[n] * scales[n, 0, 0], fitted[n])
            readings[row] = Reading(face, refinement=stages)
        return readings

    def _prior(self, rotations: Floats, uncertainties: Floats) -> Prior:
        widths = WIDTH_PER_UNCERTAINTY * uncertainties[:, None].repeat(3, axis=1)
        return Prior(camera_angles(rotations), widths)
