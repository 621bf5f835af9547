"""The skin mask, from a table of skin probability over (Cb, Cr)."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from indexer.arrays import Mask, Pixels
from indexer.errors import IndexerError
from indexer.methods.triangle.portrait import CORE

MIN_CHANCE = 0.4  # lower takes in more hair and wood; higher leaves out more shaded skin
# Where skin covers less of the face's core than this, colour is no guide to it.
MIN_COVER = 0.6
MARGIN = np.ones((7, 7), np.uint8)  # keeps an eye that lies on the edge of the skin


@dataclass(frozen=True)
class SkinMask:
    skin: Mask  # the pixels of skin colour
    region: Mask  # where to search


def chroma(rgb: Pixels) -> tuple[Pixels, Pixels]:
    """The Cb and Cr planes, which index the table in that order."""
    planes = cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb)
    return planes[..., 2], planes[..., 1]


class SkinTable:
    def __init__(self, file: Path) -> None:
        try:
            self._is_skin = np.load(file).reshape(256, 256) >= 255 * MIN_CHANCE
        except (ValueError, EOFError, AttributeError, TypeError) as error:
            raise IndexerError(f"{file} is not a skin table of 256 x 256 numbers.") from error

    def mask(self, portrait_rgb: Pixels) -> SkinMask:
        """Skin narrows the search, but never rules out a face: with too little, all is searched."""
        skin = self._is_skin[chroma(portrait_rgb)]
        if skin[CORE].mean() < MIN_COVER:
            return SkinMask(skin, np.ones_like(skin))
        # Eyes and lips are holes in the skin, or bays in its edge. The hull fills both.
        outlines, _ = cv2.findContours(
            skin.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        hull = cv2.convexHull(max(outlines, key=cv2.contourArea))
        filled = cv2.fillConvexPoly(np.zeros(skin.shape, np.uint8), hull, (1,))
        return SkinMask(skin, cv2.dilate(filled, MARGIN) > 0)
