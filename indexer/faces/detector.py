"""The detector: a cheap net that looks at the whole photo and proposes boxes.

For each cell of a fine grid and of a coarse one, it gives five numbers: the logit of a face; the
face's centre, from the cell's; and the logarithms of its width and height. The last four are in
units of `UNIT` cells.
"""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from indexer.arrays import Floats, Pixels
from indexer.faces import boxes
from indexer.faces.runtime import Net
from indexer.faces.view import halve

OUTPUTS = ("fine", "coarse")
STRIDES = (8, 16)
UNIT = 2.5
PAD_TO = 32  # the stride of the net's deepest layer

# The photo is scaled so that the smallest face wanted has this many pixels. Time grows with its
# square; below it, small faces are lost.
SMALLEST_SEEN = 15.0
# The net sees faces of up to 128 pixels, and a close-up is larger than its frame. So a photo is
# seen again at a quarter of the scale for as long as its shorter side has more pixels than this.
LAST_SIDE = 76
CLOSE_UP_MARGIN = 16  # pixels round that last picture, in which such a face has room
MIN_SIDE = 48  # a thumbnail is enlarged to this, or a face that fills it is missed
MIN_LOGIT = -1.6  # lower finds a few more faces, and gives the confirmer many more crops
SAME_FACE_IOU = 0.35


class Detector:
    def __init__(self, file: Path) -> None:
        self._net = Net(file, OUTPUTS)

    def propose(
        self, grey: Pixels, min_face: float, min_logit: float = MIN_LOGIT
    ) -> tuple[Floats, Floats]:
        """Boxes (n, 4) and their logits (n,), best first."""
        zoom = max(SMALLEST_SEEN / min_face, MIN_SIDE / max(grey.shape))
        parts = [self._look(small, grey.shape, min_logit) for small in _pyramid(grey, zoom)]
        found, logits = (np.concatenate(part) for part in zip(*parts, strict=True))
        # NMSBoxes wants the scores positive.
        kept = list(cv2.dnn.NMSBoxes(found, logits - min_logit, 0, SAME_FACE_IOU))  # type: ignore[arg-type]
        return found[kept], logits[kept]

    def _look(
        self, small: Pixels, shape: tuple[int, ...], min_logit: float
    ) -> tuple[Floats, Floats]:
        """The likely cells' boxes and logits. `small` is a photo of this shape, shrunk."""
        margin = CLOSE_UP_MARGIN if min(small.shape) <= LAST_SIDE else 0
        below, right = (margin + -(n + 2 * margin) % PAD_TO for n in small.shape)
        padded = cv2.copyMakeBorder(small, margin, below, margin, right, cv2.BORDER_REPLICATE)
        found, logits = [], []
        for (grid,), stride in zip(self._net(padded[None]), STRIDES, strict=True):
            rows, columns = np.nonzero(grid[0] > min_logit)
            numbers = grid[:, rows, columns].T
            centres = (np.stack([columns, rows], 1) + 0.5 + numbers[:, 1:3] * UNIT) * stride
            found.append(boxes.around(centres - margin, np.exp(numbers[:, 3:]) * UNIT * stride))
            logits.append(numbers[:, 0])
        across, down = shape[1] / small.shape[1], shape[0] / small.shape[0]
        return np.concatenate(found) * (across, down, across, down), np.concatenate(logits)


def _pyramid(grey: Pixels, zoom: float) -> Iterator[Pixels]:
    """The photo at `zoom`, then at each quarter of that until no face could be too large."""
    while True:
        size = max(round(grey.shape[1] * zoom), 1), max(round(grey.shape[0] * zoom), 1)
        while size[0] * 2 <= grey.shape[1] and size[1] * 2 <= grey.shape[0]:
            grey = halve(grey)
        grey, zoom = cv2.resize(grey, size), 0.25
        yield grey
        if min(size) <= LAST_SIDE:
            return
