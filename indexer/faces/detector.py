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
LARGEST_SEEN = 120.0  # larger faces are left to a pass at a quarter of the scale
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
        parts = []
        for small in _pyramid(grey, max(SMALLEST_SEEN / min_face, MIN_SIDE / max(grey.shape))):
            rows, columns = small.shape
            padded = cv2.copyMakeBorder(
                small, 0, -rows % PAD_TO, 0, -columns % PAD_TO, cv2.BORDER_REPLICATE
            )
            for (grid,), stride in zip(self._net(padded[None]), STRIDES, strict=True):
                likely = np.flatnonzero(grid[0] > min_logit)
                if len(likely):
                    # A row for each of the net's numbers, then the cell's column, row and size.
                    part = np.empty((9, len(likely)))
                    part[:5] = grid.reshape(5, -1)[:, likely]
                    part[6], part[5] = np.divmod(likely, grid.shape[2])
                    part[7], part[8] = (
                        stride * grey.shape[1] / columns,
                        stride * grey.shape[0] / rows,
                    )
                    parts.append(part)
        cells = np.hstack([np.empty((9, 0)), *parts]).T
        logits, cell_wh = cells[:, 0], cells[:, 7:]
        centres = (cells[:, 5:7] + 0.5 + cells[:, 1:3] * UNIT) * cell_wh
        found = boxes.around(centres, np.exp(cells[:, 3:5]) * UNIT * cell_wh)
        # NMSBoxes wants the scores positive.
        kept = list(cv2.dnn.NMSBoxes(found, logits - min_logit, 0, SAME_FACE_IOU))  # type: ignore[arg-type]
        return found[kept], logits[kept]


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
