"""The networks that read the pose and the points of a training face."""

from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from indexer.arrays import Floats, Pixels
from indexer.faces import boxes
from indexer.faces.runtime import open_session
from indexer.faces.view import View
from indexer.pose.convention import Z, about, mirrored


class OpentrackTeacher:
    """opentrack's head pose network."""

    SIDE = 129

    def __init__(self, weights: Path) -> None:
        self._session = open_session(weights)

    def rotations(self, grey: Pixels, box_xywh: Floats) -> Floats:
        """(2, 3, 3): its reading of the given box, and of the box that it prefers, mirrored."""
        plain, own_box = self._look(grey, box_xywh, mirror=False)
        return np.array([plain, mirrored(self._look(grey, own_box, mirror=True)[0])])

    def _look(self, grey: Pixels, box_xywh: Floats, mirror: bool) -> tuple[Floats, Floats]:
        """The head's rotation in the crop, and the box that the network would draw."""
        x, y = boxes.centres(box_xywh)
        zoom = self.SIDE / (1.05 * max(*box_xywh[2:], 1))
        view = View(x, y, zoom, self.SIDE, self.SIDE, mirror=mirror)
        crop = view.cut(grey)
        bright = float(np.percentile(crop[::4, ::4], 90))
        gain = 0.45 / max(bright, 5) if bright < 127 else 1 / 255
        feed = {"x": (crop.astype(np.float32) * gain - 0.5)[None, None]}
        quaternion, corners = self._session.run(["quat", "box"], feed)
        own_box = boxes.bounding(view.to_photo((corners.reshape(2, 2) + 1) * self.SIDE / 2))
        return Rotation.from_quat(quaternion[0]).as_matrix(), own_box


class MeshTeacher:
    """MediaPipe's face mesh."""

    SIDE, FACE = 192, 128  # the crop, and the box's longer side in it
    POINTS = 468

    def __init__(self, weights: Path) -> None:
        self._net = cv2.dnn.readNetFromTFLite(str(weights))

    def mesh(self, rgb: Pixels, box_xywh: Floats, roll: float) -> Floats:
        """(468, 3) in the photo's pixels, with z away from the viewer; NaN if it sees no face."""
        view = View.of_box(box_xywh, self.FACE, self.SIDE, roll)
        self._net.setInput(cv2.dnn.blobFromImage(view.cut(rgb), 1 / 255))
        points, logit = self._net.forward(self._net.getUnconnectedOutLayersNames())
        centred = (points.reshape(-1, 3) - (self.SIDE / 2, self.SIDE / 2, 0)) / view.zoom
        mesh = centred @ about(Z, np.array(roll)).T + (view.x, view.y, 0)
        return mesh if logit.item() > 0 else mesh * np.nan
