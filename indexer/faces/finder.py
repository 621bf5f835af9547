"""Finds a photo's faces: the detector proposes, and the confirmer confirms."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from indexer.arrays import Floats, Pixels
from indexer.faces import boxes
from indexer.faces.confirmer import Confirmer
from indexer.faces.detector import Detector

# Two boxes are one face when they share this much of the smaller.
SAME_FACE_SHARE = 0.5
# The detector's box is rough, so one a little under the least size still goes to the confirmer.
SIZE_SLACK = 0.9
AT_ONCE = 256  # boxes that are compared with all the others; it bounds the memory of a crowd


@dataclass(frozen=True)
class Detection:
    box_xywh: Floats  # may reach beyond the photo
    logit: float  # the mean of the two nets'
    turn: float  # the confirmer's rough absolute yaw
    roll: float  # its rough roll


class FaceFinder:
    def __init__(self, detector: Path, confirmer: Path) -> None:
        self._detector, self._confirmer = Detector(detector), Confirmer(confirmer)

    def find(self, grey: Pixels, min_face: float, min_logit: float) -> list[Detection]:
        """The faces whose longer side is at least `min_face` pixels, the surest first."""
        proposals, logits = self._detector.propose(grey, min_face)
        large = boxes.sides(proposals) >= SIZE_SLACK * min_face
        if not large.any():
            return []
        verdicts = self._confirmer.judge(grey, proposals[large])
        logits, found = (logits[large] + verdicts.logits) / 2, verdicts.boxes_xywh
        inside = boxes.clip(found, grey.shape[1], grey.shape[0])
        good = np.flatnonzero(
            (logits >= min_logit) & (boxes.sides(inside) >= min_face) & (boxes.areas(inside) > 0)
        )
        return [
            Detection(
                found[n],
                float(logits[n]),
                float(verdicts.turns[n]),
                float(verdicts.rolls[n]),
            )
            for n in _distinct(found, good[np.argsort(-logits[good], kind="stable")])
        ]


def _distinct(boxes_xywh: Floats, order: Floats) -> list[int]:
    """The rows in `order`, less each that shows the same face as an earlier one."""
    ordered, kept = boxes_xywh[order], np.zeros(len(order), bool)
    areas = boxes.areas(ordered)
    for start in range(0, len(order), AT_ONCE):
        some = slice(start, start + AT_ONCE)
        shared = boxes.shared_areas(ordered[some], ordered)
        for n, same in enumerate(shared >= SAME_FACE_SHARE * np.minimum(areas[some, None], areas)):
            kept[start + n] = not np.count_nonzero(same & kept)
    return order[kept].tolist()
