"""Finds the faces in some photos, at any roll.

The detector proposes boxes. The screener drops most of them, and gives each of the rest its roll.
The confirmer judges those again, levelled.
"""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from indexer.arrays import Floats, Mask, Pixels
from indexer.faces import boxes
from indexer.faces.confirmer import Confirmer
from indexer.faces.detector import Detector
from indexer.faces.places import Detections, Greys, Proposals
from indexer.pose.convention import wrapped
from indexer.tables import joined

FINDER_FILES = ("detector.onnx", "screener.onnx", "confirmer.onnx")
# The detector's box is rough, so one a little under the minimum size is still screened.
SIZE_SLACK = 0.9
# The sum of the detector's logit and half the screener's that is worth confirming. Lower finds a
# few more faces, and slows every scan.
HOPEFUL = -1.2
# What each net's logit counts for in a detection's.
DETECTOR_WEIGHT, SCREENER_WEIGHT, CONFIRMER_WEIGHT = 0.75, 0.1, 0.45
MIN_LOGIT = -0.6  # the face net seldom saves a detection that is under this
# Taken off the logit of a head that lies on its side or is upside down, for few in a photo do.
SIDEWAYS, SIDEWAYS_PENALTY = 60.0, 0.8
SURE_LOGIT = 1.0  # from this up a face needs no second try, and is counted if it is too small
TURNED_PHOTO_VOTES = 1.0  # the sum of the sideways faces' logits that is worth turning a photo for
# A box with less than this share of another's area may be only an eye of that face, so it does not
# displace that box until the face net has voted on both.
PART_OF_FACE = 0.15
# The screener may misjudge a hard face's roll, and the detector a close-up's size. So in a photo
# with no sure face, the best proposal is tried again with each of these rolls and factors of size.
RETRIES = ((90, 1), (180, 1), (270, 1), (0, 0.75), (0, 1.35))
RETRY_PENALTY = 1.0  # taken off the logit, for the best of several tries flatters a box
SMALL_RANGE = 3  # a finer scale helps to find faces of up to this many times the smallest


Rows = TypeVar("Rows", bound=Proposals)


@dataclass(frozen=True)
class Found:
    faces: Detections  # the surest first
    too_small: Floats  # for each photo, how many faces were seen, and left out for their size


class FaceFinder:
    def __init__(self, detector: Path, screener: Path, confirmer: Path) -> None:
        self._detector = Detector(detector)
        self._screener, self._confirmer = Confirmer(screener), Confirmer(confirmer)

    def find(
        self,
        greys: Greys,
        min_faces: Floats,
        sure_faces: Floats,
        min_logit: float = MIN_LOGIT,
        max_face: float = math.inf,
    ) -> Found:
        """The faces whose longer side has at least their photo's `min_faces` pixels.

        The detector's scale suits faces of `sure_faces` pixels or more; it may miss smaller ones.
        Those of its boxes that have over `max_face` pixels are passed over.
        """
        found = self._look(greys, min_faces, sure_faces, min_logit, max_face)
        faces, too_small = found.faces, found.too_small
        # The nets are best on upright heads, so a sideways photo is turned, and seen again.
        turns = _usual_quarter_turns(faces, len(greys))
        for n in turns.nonzero()[0].tolist():
            righted = np.ascontiguousarray(np.rot90(greys[n], turns[n]))
            again = self._look([righted], min_faces[[n]], sure_faces[[n]], min_logit, max_face)
            faces = joined([_turned_back(again.faces, turns[n], n, greys[n].shape), faces])
            too_small[n] = again.too_small[0]
        return Found(_distinct(faces), too_small)

    def find_smaller(self, grey: Pixels, min_face: float, known: Detections) -> Found:
        """The `known` faces of a photo, and those that only a look at a finer scale shows."""
        sizes = np.array([min_face])
        small = self.find([grey], sizes, sizes, max_face=SMALL_RANGE * min_face)
        return Found(_distinct(joined([small.faces, known]).surest_first()), small.too_small)

    def _look(
        self, greys: Greys, min_faces: Floats, sure_faces: Floats, min_logit: float, max_face: float
    ) -> Found:
        """One face may be found more than once."""
        proposals = self._detector.propose(greys, sure_faces.tolist(), max_face)
        large = proposals.sides >= SIZE_SLACK * min_faces[proposals.photos]
        left_out = proposals.photos[~large & (proposals.logits >= SURE_LOGIT / 2)]
        proposals = proposals[large]
        faces = self._confirmed(greys, proposals)
        unsure = ~np.isin(proposals.photos, faces.photos[faces.logits >= SURE_LOGIT])
        if unsure.any():
            again = self._confirmed(greys, _retries(_best_of_each_photo(proposals[unsure])))
            again = _best_of_each_photo(again)
            faces = joined([faces, replace(again, logits=again.logits - RETRY_PENALTY)])
        inside = boxes.clip(faces.boxes_xywh, faces.photo_sizes(greys))
        large = boxes.sides(inside) >= min_faces[faces.photos]
        left_out = np.concatenate([left_out, faces.photos[~large & (faces.logits >= SURE_LOGIT)]])
        good = (faces.logits >= min_logit) & large & (boxes.areas(inside) > 0)
        return Found(faces[good].surest_first(), np.bincount(left_out, minlength=len(greys)))

    def _confirmed(self, greys: Greys, proposals: Proposals) -> Detections:
        """The hopeful ones, as the confirmer places them, with the three nets' votes together."""
        screened = self._screener.judge(greys, proposals)
        hopeful = proposals.logits + screened.logits / 2 > HOPEFUL
        judged = self._confirmer.judge(greys, screened[hopeful])
        logits = (DETECTOR_WEIGHT * proposals.logits + SCREENER_WEIGHT * screened.logits)[hopeful]
        logits += CONFIRMER_WEIGHT * judged.logits
        return replace(judged, logits=logits - SIDEWAYS_PENALTY * (abs(judged.rolls) > SIDEWAYS))


def _best_of_each_photo(rows: Rows) -> Rows:
    rows = rows.surest_first()
    return rows[np.unique(rows.photos, return_index=True)[1]]


def _retries(proposals: Proposals) -> Proposals:
    again = proposals[np.arange(len(proposals)).repeat(len(RETRIES))]
    rolls, growths = np.tile(RETRIES, (len(proposals), 1)).T
    sizes = again.boxes_xywh[:, 2:] * growths[:, None]
    return replace(
        again, boxes_xywh=boxes.around(boxes.centres(again.boxes_xywh), sizes), rolls=rolls
    )


def _distinct(faces: Detections) -> Detections:
    return faces[boxes.distinct(faces.boxes_xywh, faces.photos, _displaces)]


def _displaces(shared: Floats, earlier: Floats, later: Floats) -> Mask:
    return boxes.same_face(shared, earlier, later) & (earlier >= PART_OF_FACE * later)


def _usual_quarter_turns(faces: Detections, count: int) -> Floats:
    """For each photo: by how many clockwise quarter turns, 0 to 3, most of its sure faces lie."""
    choices = 4 * faces.photos + np.rint(faces.rolls / 90).astype(int) % 4
    votes = np.bincount(choices, faces.logits.clip(min=0), 4 * count).reshape(count, 4)
    return votes.argmax(axis=1) * (votes.max(axis=1) >= TURNED_PHOTO_VOTES)


def _turned_back(
    faces: Detections, quarters: int, photo: int, shape: tuple[int, ...]
) -> Detections:
    """From a photo as `np.rot90` turned it, to the photo itself, of this number and shape."""
    middle = np.array(shape[::-1]) / 2
    centred = faces.boxes_xywh - (*(middle[::-1] if quarters % 2 else middle), 0, 0)
    return replace(
        faces,
        photos=np.full(len(faces), photo),
        boxes_xywh=boxes.turned(centred, np.array(90.0 * quarters)) + np.r_[middle, 0, 0],
        rolls=wrapped(faces.rolls + 90 * quarters),
    )
