"""Finds a photo's faces, at any roll.

The detector proposes boxes. The screener drops most of them, and gives each of the rest its roll.
The confirmer judges those again, levelled.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from indexer.arrays import Floats, Pixels
from indexer.faces import boxes
from indexer.faces.confirmer import Confirmer
from indexer.faces.detector import Detector
from indexer.pose.convention import wrapped

FINDER_FILES = ("detector.onnx", "screener.onnx", "confirmer.onnx")
# The detector's box is rough, so one a little under the minimum size is still screened.
SIZE_SLACK = 0.9
# The sum of the detector's logit and half the screener's that is worth confirming. Lower finds a
# few more faces, and slows every scan.
HOPEFUL = -1.7
# What each net's logit counts for in a detection's.
DETECTOR_WEIGHT, SCREENER_WEIGHT, CONFIRMER_WEIGHT = 0.75, 0.1, 0.45
# Taken off the logit of a head that lies on its side or is upside down, for few in a photo do.
SIDEWAYS, SIDEWAYS_PENALTY = 60.0, 0.8
SURE_LOGIT = 1.0  # a box that is too small is counted as a face that was left out, from this up
TURNED_PHOTO_VOTES = 1.0  # the sum of the sideways faces' logits that is worth turning a photo for
# A box with less than this share of another's area may be only an eye of that face, so it does not
# displace that box until the face net has voted on both.
PART_OF_FACE = 0.15


@dataclass(frozen=True)
class Detection:
    box_xywh: Floats  # may reach beyond the photo
    logit: float
    turn: float  # the confirmer's rough absolute yaw
    roll: float  # its rough roll


@dataclass(frozen=True)
class Found:
    faces: list[Detection]  # the surest first
    too_small: int  # faces that were seen, and left out for their size


def boxes_of(detections: list[Detection]) -> Floats:
    return np.array([each.box_xywh for each in detections]).reshape(-1, 4)


class FaceFinder:
    def __init__(self, detector: Path, screener: Path, confirmer: Path) -> None:
        self._detector = Detector(detector)
        self._screener, self._confirmer = Confirmer(screener), Confirmer(confirmer)

    def find(self, grey: Pixels, min_face: float, sure_face: float, min_logit: float) -> Found:
        """The faces whose longer side is at least `min_face` pixels.

        The detector's scale suits faces of `sure_face` pixels or more; it may miss smaller ones.
        """
        found = self._look(grey, min_face, sure_face, min_logit)
        faces = found.faces
        # The nets are best on upright heads, so a sideways photo is turned, and seen again.
        if quarters := _usual_quarter_turns(faces):
            righted = np.ascontiguousarray(np.rot90(grey, quarters))
            found = self._look(righted, min_face, sure_face, min_logit)
            faces = [_turned_back(face, quarters, grey.shape) for face in found.faces] + faces
        kept = boxes.distinct(boxes_of(faces), PART_OF_FACE)
        return Found([faces[n] for n in kept], found.too_small)

    def _look(self, grey: Pixels, min_face: float, sure_face: float, min_logit: float) -> Found:
        """One face may be found more than once."""
        proposals, proposed = self._detector.propose(grey, sure_face)
        large = boxes.sides(proposals) >= SIZE_SLACK * min_face
        too_small = int((proposed[~large] >= SURE_LOGIT / 2).sum())
        if not large.any():
            return Found([], too_small)
        proposed, screened = proposed[large], self._screener.judge(grey, proposals[large])
        hopeful = proposed + screened.logits / 2 > HOPEFUL
        if not hopeful.any():
            return Found([], too_small)
        judged = self._confirmer.judge(grey, screened.boxes_xywh[hopeful], screened.rolls[hopeful])
        logits = (DETECTOR_WEIGHT * proposed + SCREENER_WEIGHT * screened.logits)[hopeful]
        logits += CONFIRMER_WEIGHT * judged.logits - SIDEWAYS_PENALTY * (
            abs(judged.rolls) > SIDEWAYS
        )
        found = judged.boxes_xywh
        inside = boxes.clip(found, grey.shape[1], grey.shape[0])
        large = boxes.sides(inside) >= min_face
        good = np.flatnonzero((logits >= min_logit) & large & (boxes.areas(inside) > 0))
        faces = [
            Detection(found[n], float(logits[n]), float(judged.turns[n]), float(judged.rolls[n]))
            for n in good[np.argsort(-logits[good], kind="stable")]
        ]
        return Found(faces, too_small + int((logits[~large] >= SURE_LOGIT).sum()))


def _usual_quarter_turns(faces: list[Detection]) -> int:
    """By how many clockwise quarter turns, 0 to 3, the weight of the surer faces is turned."""
    votes = [0.0] * 4
    for face in faces:
        votes[round(face.roll / 90) % 4] += max(face.logit, 0)
    return votes.index(max(votes)) if max(votes) >= TURNED_PHOTO_VOTES else 0


def _turned_back(face: Detection, quarters: int, shape: tuple[int, ...]) -> Detection:
    """From the photo as `np.rot90` turned it, to the photo itself, which has this shape."""
    middle = np.array(shape[::-1]) / 2
    centred = face.box_xywh - (*(middle[::-1] if quarters % 2 else middle), 0, 0)
    box = boxes.turned(centred, np.array(90.0 * quarters)) + np.r_[middle, 0, 0]
    return replace(face, box_xywh=box, roll=float(wrapped(face.roll + 90 * quarters)))
