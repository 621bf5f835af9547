"""The face net: rotation, points and uncertainty, straight from a levelled crop."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from indexer.arrays import Floats, Pixels
from indexer.faces.finder import Detection, boxes_of
from indexer.faces.runtime import Net
from indexer.faces.view import View
from indexer.pose.convention import (
    MIRRORED_POINTS,
    Z,
    about,
    mirrored,
    nearest_rotation,
    twist,
    wrapped,
)

# logit: is it an upright face? rotation: (3, 3). points: (6, 2), from the crop's centre, in box
# sides. error: the logarithm of the rotation's expected distance from its label, in radians.
OUTPUTS = ("logit", "rotation", "points", "error")
CROP = 80
FACE = 58  # the box's longer side, in the crop's pixels
# From the error that the net expects against its teachers, to one that holds two thirds of the
# errors against the truth.
UNCERTAINTY_SCALE = 2.45

# The net refuses a head that is not upright in its crop. So where it refuses one that the other
# nets are this sure of, it is shown the other three quarter turns.
REFUSED_LOGIT, SURE_DETECTION = -1.0, 0.8
TURN_MIN_GAIN = 3.0  # what the logit must gain, for another quarter turn to be believed
MAX_CROP_TILT = 15.0  # degrees; a head that is further from level in its crop is cropped again
LEVEL_MIN_GAIN = -1.0  # and that reading is taken, unless the logit loses more than this


@dataclass(frozen=True)
class Heads:
    """One row a face, in the frame of the decoded photo."""

    logits: Floats
    rotations: Floats  # (n, 3, 3)
    points_xy: Floats  # (n, 6, 2)
    uncertainties: Floats  # degrees

    @property
    def rolls(self) -> Floats:
        """How far each must be turned back, in the photo's plane, to be upright."""
        return twist(self.rotations)

    def __getitem__(self, rows: Floats) -> "Heads":
        return Heads(**{name: column[rows] for name, column in vars(self).items()})

    def __setitem__(self, rows: Floats, other: "Heads") -> None:
        for name, column in vars(self).items():
            column[rows] = getattr(other, name)


class FaceNet:
    def __init__(self, file: Path) -> None:
        self._net = Net(file, OUTPUTS)

    def read(self, grey: Pixels, detections: list[Detection]) -> Heads:
        """Each head, from a crop in which it is upright. There must be at least one."""
        found, rolls = boxes_of(detections), np.array([each.roll for each in detections])
        heads = self.look(grey, found, rolls)

        def look_again(rows: Floats, new_rolls: Floats, min_gain: float) -> None:
            if len(rows):
                again = self.look(grey, found[rows], new_rolls)
                better = again.logits > heads.logits[rows] + min_gain
                heads[rows[better]], rolls[rows[better]] = again[better], new_rolls[better]

        sure = np.array([each.logit >= SURE_DETECTION for each in detections])
        refused = np.flatnonzero(sure & (heads.logits < REFUSED_LOGIT))
        for turned in rolls[refused] + np.array([[180], [90], [270]]):
            look_again(refused, turned, TURN_MIN_GAIN)
        own_rolls = heads.rolls
        tilted = np.flatnonzero(abs(wrapped(own_rolls - rolls)) > MAX_CROP_TILT)
        look_again(tilted, own_rolls[tilted], LEVEL_MIN_GAIN)
        return heads

    def look(self, grey: Pixels, boxes_xywh: Floats, rolls: Floats) -> Heads:
        """The mean of each face's crop and its mirror image. There must be at least one face."""
        views = View.of_boxes(boxes_xywh, FACE, CROP, rolls)
        crops = np.array([view.cut(grey) for view in views])
        logit, rotation, points, error = self._net.with_mirror_images(crops)
        points_xy = (points[0] + points[1][:, MIRRORED_POINTS] * (-1, 1)) / 2 * FACE + CROP / 2
        return Heads(
            logits=(logit[0, :, 0] + logit[1, :, 0]) / 2,
            rotations=about(Z, rolls) @ nearest_rotation(rotation[0] + mirrored(rotation[1])),
            points_xy=np.array([*map(View.to_photo, views, points_xy)]),
            uncertainties=UNCERTAINTY_SCALE
            * np.degrees(np.exp((error[0, :, 0] + error[1, :, 0]) / 2)),
        )
