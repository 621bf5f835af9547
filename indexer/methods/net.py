"""The net method: all three angles, six points and an uncertainty, at every pose."""

from pathlib import Path

import numpy as np

from indexer.faces.face_net import FaceNet
from indexer.faces.finder import Detection
from indexer.media.photo import Photo
from indexer.methods.reading import Reading, score, tidy, whole_boxes
from indexer.pose.convention import to_angles
from indexer.records import Face, Points

# The face net has the third vote on whether a box is a face. This is the least mean of the three
# logits: higher loses hard faces, and lower lets in false ones.
MIN_MEAN_LOGIT = 0.68


class NetMethod:
    NEEDS_COLOUR = False
    MIN_LOGIT = -0.3  # of a detection; the face net seldom saves one below this

    def __init__(self, face: Path) -> None:
        self._net = FaceNet(face)

    def read(self, photo: Photo, detections: list[Detection]) -> list[Reading]:
        if not detections:
            return []
        heads = self._net.look(photo.grey, detections)
        degrees = np.column_stack([to_angles(heads.rotations), heads.uncertainties]).tolist()
        points = (heads.points_xy * photo.scale).round(1).tolist()
        readings = []
        for n, (x, y, w, h) in enumerate(whole_boxes(photo, detections)):
            logit = (2 * detections[n].logit + float(heads.logits[n])) / 3
            if logit >= MIN_MEAN_LOGIT:
                yaw, pitch, roll, unsure = map(tidy, degrees[n])
                given = yaw, pitch, roll, unsure, "net", score(logit), Points.of(points[n])
                readings.append(Reading(Face(x, y, w, h, *given)))
        return readings
