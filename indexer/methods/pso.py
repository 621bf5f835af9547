"""The pso method: the net's reading, refined by fitting a 3D shape to the net's five points."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from indexer.arrays import Floats
from indexer.faces.finder import Detection
from indexer.media.photo import Photo
from indexer.methods.net import NetMethod
from indexer.methods.reading import Reading, tidy
from indexer.pose.convention import camera_angles, to_angles, to_rotation
from indexer.records import Face
from indexer.shape_fit.fit import Fitter, Prior
from indexer.shape_fit.model_files import read_shape_model
from indexer.shape_fit.shape import DEFAULT_COMPONENTS

# The standard error of the net's points, as a share of the face's size. It is several times their
# true error, since they err along with the rotation: less counts the same evidence twice.
NOISE = 0.3
HIDDEN_NOISE = 2.0  # how many times that, for a point that faces away from the viewer
# Which way the skin faces at each point, on a frontal head.
NORMALS = to_rotation(np.array([(yaw, 0, 0) for yaw in (-25, 25, 0, -35, 35)]))[..., 2]
WIDTH_PER_UNCERTAINTY = 0.55  # the uncertainty is of the whole rotation; a width, of one angle


class PsoMethod:
    NEEDS_COLOUR, MIN_LOGIT = NetMethod.NEEDS_COLOUR, NetMethod.MIN_LOGIT

    def __init__(self, face: Path, shape: Path) -> None:
        self._net = NetMethod(face)
        self._fitter = Fitter(read_shape_model(shape).cut(DEFAULT_COMPONENTS))

    def read(self, photo: Photo, detections: list[Detection]) -> list[Reading]:
        return self.refine([reading.face for reading in self._net.read(photo, detections)])

    def refine(self, faces: list[Face]) -> list[Reading]:
        if not faces:
            return []
        rotations = to_rotation(np.array([(face.yaw, face.pitch, face.roll) for face in faces]))
        widths = WIDTH_PER_UNCERTAINTY * np.array([[face.uncertainty] * 3 for face in faces])
        fits = self._fitter.fit(
            np.array([face.points for face in faces])[:, :5],
            point_noise(rotations),
            Prior(camera_angles(rotations), widths),
        )
        readings = []
        for n, angles in enumerate(to_angles(fits.rotations)):
            yaw, pitch, roll, residual = map(tidy, (*angles, fits.residuals[n]))
            face = replace(faces[n], yaw=yaw, pitch=pitch, roll=roll, residual=residual)
            readings.append(Reading(replace(face, method="pso"), fitted_xy=fits.points_xy[n]))
        return readings


def point_noise(rotations: Floats) -> Floats:
    """(faces, 5). It rises from where a point is seen at 60° to where it is seen edge on."""
    facing = (rotations[:, None, 2] * NORMALS).sum(axis=2)
    return NOISE * np.interp(facing, (0, 0.5), (HIDDEN_NOISE, 1))
