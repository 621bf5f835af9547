"""The net method: all three angles, six points and an uncertainty, at every pose."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from indexer.faces.face_net import FaceNet
from indexer.faces.finder import Detection
from indexer.methods.reading import Reading, bare_face, tidy
from indexer.photos.photo import Photo
from indexer.pose.convention import to_angles
from indexer.records import Points

# The face net has the third vote on whether a box is a face. This is the least mean of the three
# logits: higher loses hard faces, and lower lets in false ones.
LEAST_MEAN_LOGIT = 0.72


class NetMethod:
    NEEDS_COLOUR = False
    LEAST_LOGIT = -0.3  # of a detection; the face net seldom saves one below this

    def __init__(self, face: Path) -> None:
        self._net = FaceNet(face)

    def read(self, photo: Photo, detections: list[Detection]) -> list[Reading]:
        if not detections:
            return []
        heads = self._net.look(photo.grey, detections)
        logits = (2 * np.array([found.logit for found in detections]) + heads.logits) / 3
        angles, points = to_angles(heads.rotations), (heads.points_xy * photo.scale).round(1)
        readings = []
        for n in np.flatnonzero(logits >= LEAST_MEAN_LOGIT):
            yaw, pitch, roll = map(tidy, angles[n])
            face = replace(
                bare_face(photo, detections[n].box_xywh, logits[n], "net"),
                yaw=yaw,
                pitch=pitch,
                roll=roll,
                uncertainty=tidy(heads.uncertainties[n]),
                points=Points.of(points[n].tolist()),
            )
            readings.append(Reading(face))
        return readings
