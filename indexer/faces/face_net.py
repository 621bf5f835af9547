"""The face net: rotation, points and uncertainty, straight from a levelled crop."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from indexer.arrays import Floats, Pixels
from indexer.faces.finder import Detection
from indexer.faces.runtime import Net
from indexer.faces.view import View
from indexer.pose.convention import MIRRORED_POINTS, Z, about, mirrored

# logit: is it a face? rotation: (3, 3). points: (6, 2), from the crop's centre, in box sides.
# error: the logarithm of the rotation's expected distance from its label, in radians.
OUTPUTS = ("logit", "rotation", "points", "error")
CROP = 80
FACE = 58  # the box's longer side, in the crop's pixels
# From the error that the net expects against its teacher, to one that holds two thirds of the
# errors against the truth.
UNCERTAINTY_SCALE = 2.18


@dataclass(frozen=True)
class Heads:
    """One row a face, in the photo's frame."""

    logits: Floats
    rotations: Floats  # (n, 3, 3)
    points_xy: Floats  # (n, 6, 2)
    uncertainties: Floats  # degrees


class FaceNet:
    def __init__(self, file: Path) -> None:
        self._net = Net(file, OUTPUTS)

    def look(self, grey: Pixels, faces: Sequence[Detection]) -> Heads:
        """The mean of each face's crop and its mirror image. There must be at least one face."""
        views = [View.of_box(face.box_xywh, FACE, CROP, face.roll) for face in faces]
        crops = np.array([view.cut(grey) for view in views])
        outputs = self._net(np.concatenate([crops, crops[..., ::-1]]))
        logit, rotation, points, error = (o.reshape(2, -1, *o.shape[1:]) for o in outputs)
        # The rotation nearest to a sum of rotations is their mean.
        u, _, vt = np.linalg.svd(rotation[0] + mirrored(rotation[1]))
        points_xy = (points[0] + points[1][:, MIRRORED_POINTS] * (-1, 1)) / 2 * FACE + CROP / 2
        return Heads(
            (logit[0, :, 0] + logit[1, :, 0]) / 2,
            about(Z, np.array([view.roll for view in views])) @ u @ vt,
            np.array([*map(View.to_photo, views, points_xy)]),
            UNCERTAINTY_SCALE * np.degrees(np.exp((error[0, :, 0] + error[1, :, 0]) / 2)),
        )
