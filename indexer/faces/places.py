"""Where some faces lie, in several photos.

The nets work on the faces of several photos at once. A call to NumPy or to a net costs nearly as
much for one face as for ten, and a portrait would otherwise spend half its time on such calls.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from indexer.arrays import Floats, Pixels
from indexer.faces import boxes
from indexer.faces.view import View
from indexer.pose.convention import Z, about
from indexer.tables import Table

Greys = Sequence[Pixels]  # the photos, in grey


@dataclass(frozen=True)
class Places(Table):
    """One row a face."""

    photos: Floats  # (n,) the number of its photo
    boxes_xywh: Floats  # they may reach beyond the photo
    rolls: Floats  # how far each head must be turned back to be upright, in degrees

    @property
    def sides(self) -> Floats:
        return boxes.sides(self.boxes_xywh)

    def crops(self, greys: Greys, face: float, side: int) -> Pixels:
        """(n, side, side): each head levelled, with `face` pixels to its box's longer side."""
        return self.crops_at(greys, boxes.centres(self.boxes_xywh)[:, None], face, side)

    def crops_at(self, greys: Greys, centres_xy: Floats, face: Floats | float, side: int) -> Pixels:
        """The same around (n, k, 2) points of the photos, which gives n · k crops."""
        columns = self.photos, centres_xy, face / self.sides, self.rolls
        return np.array(
            [
                View(x, y, zoom, side, side, roll).cut(greys[photo])
                for photo, centres, zoom, roll in zip(*(c.tolist() for c in columns), strict=True)
                for x, y in centres
            ]
        )

    def in_photos(self, points_xy: Floats) -> Floats:
        """Map (n, k, 2) points from the crops, where they are in box sides from the centre."""
        turned = points_xy @ about(Z, -self.rolls)[:, :2, :2]
        return turned * self.sides[:, None, None] + boxes.centres(self.boxes_xywh)[:, None]

    def photo_sizes(self, greys: Greys) -> Floats:
        """(n, 2): the width and height of each one's photo."""
        return np.array([grey.shape[::-1] for grey in greys])[self.photos]


@dataclass(frozen=True)
class Proposals(Places):
    """Boxes that may be faces. Their rolls are rough, and never stored."""

    logits: Floats

    def surest_first(self) -> Self:
        return self[np.argsort(-self.logits, kind="stable")]


@dataclass(frozen=True)
class Detections(Proposals):
    """Proposals that a net has had a closer look at."""

    turns: Floats  # the absolute yaw, in degrees; rough too

    @classmethod
    def none(cls) -> "Detections":
        return cls(np.empty(0, int), np.empty((0, 4)), np.empty(0), np.empty(0), np.empty(0))
