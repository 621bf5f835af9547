"""The detector: a cheap net that looks at the whole photo and proposes boxes.

For each cell of a fine grid and of a coarse one, it gives five numbers: the logit of a face; the
face's centre, from the cell's; and the logarithms of its width and height. The last four are in
units of `UNIT` cells.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from indexer.arrays import Floats, Mask, Pixels
from indexer.faces import boxes
from indexer.faces.places import Greys, Proposals
from indexer.faces.runtime import Net
from indexer.faces.view import halve

OUTPUTS = ("fine", "coarse")
STRIDES = (8, 16)
UNIT = 2.5
PAD_TO = 32  # the stride of the net's deepest layer

# The photo is scaled so that the smallest face wanted has this many pixels. Time grows with its
# square; below it, small faces are lost.
SMALLEST_SEEN = 15.0
LARGEST_SEEN = 128  # pixels; the net was taught no larger face
# A close-up is larger than its frame. So a photo is seen again at a quarter of the scale for as
# long as its shorter side has more pixels than this.
LAST_SIDE = 76
CLOSE_UP_MARGIN = 16  # pixels round that last picture, in which such a face has room
MIN_SIDE = 48  # a thumbnail is enlarged to this, or a face that fills it is missed
MIN_LOGIT = -1.6  # lower finds a few more faces, and gives the confirmer many more crops
SAME_FACE_IOU = 0.35


class Detector:
    def __init__(self, file: Path, min_logit: float = MIN_LOGIT) -> None:
        self._net, self._min_logit = Net(file, OUTPUTS), min_logit

    def propose(self, greys: Greys, min_faces: Sequence[float], max_face: float) -> Proposals:
        """The boxes of all the photos, the best first. Each photo has its own smallest face."""
        numbers, cells, layouts = [], [], []
        for photo, (grey, min_face) in enumerate(zip(greys, min_faces, strict=True)):
            zoom = max(SMALLEST_SEEN / min_face, MIN_SIDE / max(grey.shape))
            for small in _pyramid(grey, zoom, max_face):
                margin = CLOSE_UP_MARGIN if min(small.shape) <= LAST_SIDE else 0
                scale = grey.shape[1] / small.shape[1], grey.shape[0] / small.shape[0]
                grids = self._net(_padded(small, margin)[None])
                for (grid,), stride in zip(grids, STRIDES, strict=True):
                    flat = grid.reshape(len(grid), -1)
                    cells.append((flat[0] > self._min_logit).nonzero()[0])
                    numbers.append(flat[:, cells[-1]])
                    layouts.append((photo, grid.shape[2], stride, margin, *scale))
        layout = np.repeat(layouts, [*map(len, cells)], axis=0)
        found = _decoded(np.hstack(numbers).T, np.concatenate(cells), layout).surest_first()
        best = boxes.distinct(found.boxes_xywh, found.photos, _overlap_much)
        return found[best & (found.sides <= max_face)]


def _decoded(numbers: Floats, cells: Floats, layout: Floats) -> Proposals:
    """From what the net gives for some cells. `layout` says where each one's grid lies."""
    photos, columns, strides, margins, scales = np.split(layout, [1, 2, 3, 4], axis=1)
    places = np.hstack(np.divmod(cells[:, None], columns)[::-1]) + 0.5 + numbers[:, 1:3] * UNIT
    sizes = np.exp(numbers[:, 3:]) * UNIT * strides
    return Proposals(
        photos=photos[:, 0].astype(int),
        boxes_xywh=boxes.around((places * strides - margins) * scales, sizes * scales),
        rolls=np.zeros(len(cells)),
        logits=numbers[:, 0],
    )


def _overlap_much(shared: Floats, earlier: Floats, later: Floats) -> Mask:
    return shared > SAME_FACE_IOU * (earlier + later - shared)


def _padded(small: Pixels, margin: int) -> Pixels:
    below, right = (margin + -(n + 2 * margin) % PAD_TO for n in small.shape)
    return cv2.copyMakeBorder(small, margin, below, margin, right, cv2.BORDER_REPLICATE)


def _pyramid(grey: Pixels, zoom: float, max_face: float) -> Iterator[Pixels]:
    """The photo at `zoom`, then at each quarter of that until no face could be too large."""
    while True:
        max_face *= zoom
        size = max(round(grey.shape[1] * zoom), 1), max(round(grey.shape[0] * zoom), 1)
        while size[0] * 2 <= grey.shape[1] and size[1] * 2 <= grey.shape[0]:
            grey = halve(grey)
        grey, zoom = cv2.resize(grey, size), 0.25
        yield grey
        if min(size) <= LAST_SIDE or max_face <= LARGEST_SEEN:
            return
