"""The confirmer: a net that takes a closer look at each proposed box."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from indexer.arrays import Floats, Pixels
from indexer.faces import boxes
from indexer.faces.runtime import Net
from indexer.faces.view import View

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

    def judge(self, grey: Pixels, proposals_xywh: Floats) -> Verdicts:
        """There must be at least one proposal."""
        centres, sides = boxes.centres(proposals_xywh), boxes.sides(proposals_xywh)[:, None]
        crops = [View.of_box(box, FACE, CROP).cut(grey) for box in proposals_xywh]
        logit, box, turn, twist = self._net(np.array(crops))
        return Verdicts(
            logit[:, 0],
            boxes.around(centres + box[:, :2] * sides, np.exp(box[:, 2:]) * sides),
            np.degrees(turn[:, 0]),
            np.degrees(np.arctan2(twist[:, 1], twist[:, 0])),
        )
