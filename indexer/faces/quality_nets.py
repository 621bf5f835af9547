"""The two nets that say how usable a face is: what they are shown, and what they answer.

Each answer is the mean of a crop's and its mirror image's.
"""

from pathlib import Path

import numpy as np

from indexer.arrays import Floats, Pixels
from indexer.faces import boxes
from indexer.faces.runtime import Net
from indexer.faces.view import View

# The occlusion net sees the levelled face. hidden: the logit of the share of it that is covered.
OCCLUSION_OUTPUTS = ("hidden",)
OCCLUSION_CROP, OCCLUSION_FACE = 48, 36  # the crop's side, and the box's longer side in it

# The detail net sees a small patch round an eye or the mouth. blur: the logarithm of the standard
# deviation, in the patch's pixels, of the Gaussian blur that would look like it. open, visible:
# logits, for an eye, that it is open, and that it can be made out.
DETAIL_OUTPUTS = ("blur", "open", "visible")
PATCH = 32
PATCH_FACE = 96  # the box's longer side, at the patch's usual scale
FINE_PATCH_FACE = 288  # the same at the finest scale, which tells sharp from very sharp
PATCH_POINTS = [0, 1, 5]  # the eyes and the lips, among a face's six points
EYE_MIN_FACING = 0.45  # the cosine past which an eye is turned too far from the viewer to be judged


class OcclusionNet:
    def __init__(self, file: Path) -> None:
        self._net = Net(file, OCCLUSION_OUTPUTS)

    def hidden_logits(self, grey: Pixels, boxes_xywh: Floats, rolls: Floats) -> Floats:
        views = View.of_boxes(boxes_xywh, OCCLUSION_FACE, OCCLUSION_CROP, rolls)
        (logits,) = self._net.with_mirror_images(np.array([view.cut(grey) for view in views]))
        return logits.mean(axis=0)[:, 0]


class DetailNet:
    def __init__(self, file: Path) -> None:
        self._net = Net(file, DETAIL_OUTPUTS)

    def look(self, grey: Pixels, centres_xy: Floats, zooms: Floats, rolls: Floats) -> list[Floats]:
        """Each output as (faces, patches), for (faces, patches, 2) centres."""
        patches = [
            View(x, y, zoom, PATCH, PATCH, roll).cut(grey)
            for centres, zoom, roll in zip(
                centres_xy.tolist(), zooms.tolist(), rolls.tolist(), strict=True
            )
            for x, y in centres
        ]
        outputs = self._net.with_mirror_images(np.array(patches))
        return [output.mean(axis=0).reshape(centres_xy.shape[:2]) for output in outputs]


def patch_zooms(boxes_xywh: Floats) -> Floats:
    return PATCH_FACE / boxes.sides(boxes_xywh)


def patch_centres(points_xy: Floats, rotations: Floats) -> Floats:
    """(faces, 3, 2): the eyes and the lips. The nearer eye stands in for a hidden far one."""
    centres, facing = points_xy[:, PATCH_POINTS], facing_eyes(rotations)
    away = (facing < EYE_MIN_FACING) & (facing < facing[:, ::-1])
    centres[:, :2] = np.where(away[..., None], centres[:, 1::-1], centres[:, :2])
    return centres


def facing_eyes(rotations: Floats) -> Floats:
    """(faces, 2): how squarely each eye faces the viewer, from 1 down to 0 where it is edge on."""
    outward = np.array([[0.42, 0, 0.91], [-0.42, 0, 0.91]])  # into the head, at 25° to its axis
    return rotations[:, 2] @ outward.T
