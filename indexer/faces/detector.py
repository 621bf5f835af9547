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
LARGEST_SEEN = 96.0  # larger faces are left to a pass at a quarter of the scale
LEAST_SIDE = 48  # a thumbnail is enlarged to this, or a face that fills it is missed
LEAST_LOGIT = -2.0  # lower finds a few more faces, and gives the confirmer many more crops
SAME_FACE_IOU = 0.35


class Detector:
    def __init__(self, file: Path) -> None:
        self._net = Net(file, OUTPUTS)

    def propose(
        self, grey: Pixels, min_face: float, least_logit: float = LEAST_LOGIT
    ) -> tuple[Floats, Floats]:
        """Boxes (n, 4) and their logits (n,), best first."""
        found, logits = [], []
        for small in _pyramid(grey, max(SMALLEST_SEEN / min_face, LEAST_SIDE / max(grey.shape))):
            rows, columns = small.shape
            padded = cv2.copyMakeBorder(
                small, 0, -rows % PAD_TO, 0, -columns % PAD_TO, cv2.BORDER_REPLICATE
            )
            scale = np.tile([grey.shape[1] / columns, grey.shape[0] / rows], 2)
            for (grid,), stride in zip(self._net(padded[None]), STRIDES, strict=True):
                row, column = np.nonzero(grid[0] > least_logit)
                cells = grid[:, row, column].T
                centres = np.stack([column, row], axis=1) + 0.5 + cells[:, 1:3] * UNIT
                found.append(boxes.around(centres, np.exp(cells[:, 3:]) * UNIT) * stride * scale)
                logits.append(cells[:, 0])
        all_found, all_logits = np.concatenate(found), np.concatenate(logits)
        scores = (all_logits - least_logit).tolist()  # NMSBoxes wants them positive
        kept = list(cv2.dnn.NMSBoxes(all_found.tolist(), scores, 0, SAME_FACE_IOU))
        return all_found[kept], all_logits[kept]


def _pyramid(grey: Pixels, zoom: float) -> Iterator[Pixels]:
    """The photo at `zoom`, then at each quarter of that until a face could fill it."""
    while True:
        size = max(round(grey.shape[1] * zoom), 1), max(round(grey.shape[0] * zoom), 1)
        while size[0] * 2 <= grey.shape[1] and size[1] * 2 <= grey.shape[0]:
            grey = halve(grey)
        grey, zoom = cv2.resize(grey, size), 0.25
        yield grey
        if min(size) <= LARGEST_SEEN:
            return
