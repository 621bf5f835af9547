"""The landmark net: the usual 68 points, each with its own standard error."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from indexer.arrays import Floats, Pixels
from indexer.faces import boxes
from indexer.faces.runtime import Net
from indexer.faces.view import View
from indexer.shape_fit.landmarks import MIRRORED

# landmarks: (68, 2), from the crop's centre. errors: (68,), the logarithm of each one's standard
# error along an axis. Both are in box sides.
OUTPUTS = ("landmarks", "errors")
CROP = 96
FACE = 68  # the box's longer side, in the crop's pixels


@dataclass(frozen=True)
class Landmarks:
    """One row a face, in the photo's pixels. The jaw's points are where they lie in 3D."""

    points_xy: Floats  # (n, 68, 2)
    errors: Floats  # (n, 68)


class LandmarkNet:
    def __init__(self, file: Path) -> None:
        self._net = Net(file, OUTPUTS)

    def look(self, grey: Pixels, boxes_xywh: Floats, rolls: Floats) -> Landmarks:
        """The mean of each face's crop and its mirror image. There must be at least one face."""
        views = View.of_boxes(boxes_xywh, FACE, CROP, rolls)
        points, errors = self._net.with_mirror_images(np.array([view.cut(grey) for view in views]))
        in_crop = (points[0] + points[1][:, MIRRORED] * (-1, 1)) / 2 * FACE + CROP / 2
        in_sides = np.exp((errors[0] + errors[1][:, MIRRORED]) / 2)
        return Landmarks(
            np.array([*map(View.to_photo, views, in_crop)]),
            in_sides * boxes.sides(boxes_xywh)[:, None],
        )
