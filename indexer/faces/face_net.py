"""The face net: rotation, points and uncertainty, straight from a levelled crop."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from indexer.arrays import Floats, Mask
from indexer.faces.places import Detections, Greys, Places
from indexer.faces.runtime import Net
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
# A face is read from its mirror image too, which doubles its cost, if it has this many pixels or
# if its detection's logit is under this. For a small face that is beyond doubt, it gains little.
MIRRORED_FROM, BEYOND_DOUBT = 64, 2.0
# From the error that the net expects against its teachers, to one that holds two thirds of the
# errors against the truth.
UNCERTAINTY_SCALE = 2.6

# The net refuses a head that is not upright in its crop. So where it refuses one that the other
# nets are this sure of, it is shown the other three quarter turns.
REFUSED_LOGIT, SURE_DETECTION = -1.0, 0.8
TURN_MIN_GAIN = 3.0  # what the logit must gain, for another quarter turn to be believed
MAX_CROP_TILT = 15.0  # degrees; a head that is further from level in its crop is cropped again
LEVEL_MIN_GAIN = -1.0  # and that reading is taken, unless the logit loses more than this
# A masked face can look alike both ways up. So a head whose roll is past the first of these is read
# after a half turn too. If that does nearly as well, its uncertainty is at least the second.
UPSIDE_DOWN, EITHER_WAY_UP = 120.0, 30.0


@dataclass(frozen=True)
class Heads(Places):
    """What the net reads, in the frames of the decoded photos."""

    logits: Floats
    rotations: Floats  # (n, 3, 3)
    points_xy: Floats  # (n, 6, 2)
    uncertainties: Floats  # degrees


class FaceNet:
    def __init__(self, file: Path) -> None:
        self._net = Net(file, OUTPUTS)

    def read(self, greys: Greys, detections: Detections) -> Heads:
        """Each head, from a crop in which it is upright. There must be at least one."""
        twice = (detections.sides >= MIRRORED_FROM) | (detections.logits < BEYOND_DOUBT)
        heads, crop_rolls = self.look(greys, detections, twice), detections.rolls.copy()

        def look_again(rows: Floats, rolls: Floats, min_gain: float) -> None:
            again = self.look(greys, replace(detections[rows], rolls=rolls), twice[rows])
            better = again.logits > heads.logits[rows] + min_gain
            heads[rows[better]], crop_rolls[rows[better]] = again[better], rolls[better]

        sure = detections.logits >= SURE_DETECTION
        if len(refused := np.flatnonzero(sure & (heads.logits < REFUSED_LOGIT))):
            for turn in (180, 90, 270):
                look_again(refused, detections.rolls[refused] + turn, TURN_MIN_GAIN)
        if len(tilted := np.flatnonzero(abs(wrapped(heads.rolls - crop_rolls)) > MAX_CROP_TILT)):
            look_again(tilted, heads.rolls[tilted], LEVEL_MIN_GAIN)
        if len(rows := np.flatnonzero(abs(heads.rolls) > UPSIDE_DOWN)):
            turned = replace(detections[rows], rolls=heads.rolls[rows] + 180)
            rival_logits = self.look(greys, turned, twice[rows]).logits
            unclear = rows[heads.logits[rows] < rival_logits + TURN_MIN_GAIN]
            heads.uncertainties[unclear] = heads.uncertainties[unclear].clip(min=EITHER_WAY_UP)
        return heads

    def look(self, greys: Greys, places: Places, twice: Mask) -> Heads:
        """From each one's crop, and its mirror image if `twice`. There must be at least one."""
        logit, rotation, points, error = self._net.with_mirror_images(
            places.crops(greys, FACE, CROP), twice, _unmirrored
        )
        rotations = about(Z, places.rolls) @ nearest_rotation(rotation)
        return Heads(
            photos=places.photos,
            boxes_xywh=places.boxes_xywh,
            rolls=twist(rotations),
            logits=logit[:, 0],
            rotations=rotations,
            points_xy=places.in_photos(points),
            uncertainties=UNCERTAINTY_SCALE * np.degrees(np.exp(error[:, 0])),
        )


def _unmirrored(logit: Floats, rotation: Floats, points: Floats, error: Floats) -> list[Floats]:
    return [logit, mirrored(rotation), points[:, MIRRORED_POINTS] * (-1, 1), error]
