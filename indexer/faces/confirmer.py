"""The screener and the confirmer: two nets of one kind, which each take a closer look at a box."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from indexer.arrays import Floats, Pixels
from indexer.faces import boxes
from indexer.faces.runtime import Net
from indexer.faces.view import View
from indexer.pose.convention import wrapped

# logit: is it a face? box: its centre and the logarithm of its size, in the proposal's sides.
# turn: the absolute yaw, in radians. twist: the cosine and sine of the head's tilt.
OUTPUTS = ("logit", "box", "turn", "twist")
CROP = 48
FACE = 28  # the proposal's longer side, in the crop's pixels; the rest is context


@dataclass(frozen=True)
class Verdicts:
    """One row a proposal. `turns` and `rolls` are rough, in degrees, and never stored."""

    logits: Floats
    boxes_xywh: Floats
    turns: Floats
    rolls: Floats


class Confirmer:
    def __init__(self, file: Path) -> None:
        self._net = Net(file, OUTPUTS)

    def judge(self, grey: Pixels, proposals_xywh: Floats, rolls: Floats | None = None) -> Verdicts:
        """There must be at least one proposal. Each crop is levelled by its roll, if given."""
        rolls = np.zeros(len(proposals_xywh)) if rolls is None else rolls
        views = View.of_boxes(proposals_xywh, FACE, CROP, rolls)
        logit, box, turn, twist = self._net(np.array([view.cut(grey) for view in views]))
        sides = boxes.sides(proposals_xywh)[:, None]
        found = boxes.turned(boxes.around(box[:, :2] * sides, np.exp(box[:, 2:]) * sides), rolls)
        found[:, :2] += boxes.centres(proposals_xywh)
        return Verdicts(
            logits=logit[:, 0],
            boxes_xywh=found,
            turns=np.degrees(turn[:, 0]),
            rolls=wrapped(rolls + np.degrees(np.arctan2(twist[:, 1], twist[:, 0]))),
        )
