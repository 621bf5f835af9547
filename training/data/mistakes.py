"""What the nets that find faces take for faces in error, for the crop nets to learn from."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from indexer.arrays import Floats, Mask
from indexer.faces import boxes
from indexer.faces.detector import Detector
from indexer.faces.finder import FINDER_FILES, FaceFinder
from indexer.tables import joined
from training.data.faces import Corpus

SMALLEST = 20  # pixels; a little under the smallest face that a scan looks for by default
FACES_ACROSS = 36  # the detector looks at the scale at which this many such faces span a photo
MINING_LOGIT = -2.5  # below a scan's, so that there are more mistakes to learn from
UNCONFIRMED = 1.0  # taken off the logit of a mistake that is the detector's alone
PORTRAITS = ("fairface", "cfp-frontal", "cfp-profile", "mtfl")  # they show little but a face


@dataclass(frozen=True)
class Mistakes:
    """One row a box that shows no face."""

    scenes: Floats  # (n,) its scene's place in the corpus
    boxes_xywh: Floats
    rolls: Floats  # (n,) the roll at which it looks most like a face
    logits: Floats  # (n,) how sure those nets were that it is one
    certain: Mask  # (n,) it is known to be an animal or a throat, and not merely to have no label

    @classmethod
    def none(cls) -> "Mistakes":
        return cls(np.empty(0, int), np.empty((0, 4)), np.empty(0), np.empty(0), np.empty(0, bool))


def find_mistakes(models: Path, corpus: Corpus) -> Mistakes:
    """Those of the nets in the folder `models`, and each box that a scene lists as no face.

    The detector's own count too, though the other nets put them right. A net that is shown only
    what is left after those forgets how to refuse the rest.
    """
    finder = FaceFinder(*(models / name for name in FINDER_FILES))
    detector = Detector(models / FINDER_FILES[0], MINING_LOGIT)
    parts = [Mistakes.none()]
    for number, scene in enumerate(tqdm(corpus.scenes, "mining")):
        if scene.source in PORTRAITS:
            continue
        photo, listed = corpus.photos[number], scene.non_faces
        min_face = np.array([max(SMALLEST, math.sqrt(photo.size) / FACES_ACROSS)])
        faces = finder.find([photo], min_face, min_face, MINING_LOGIT).faces
        proposals = detector.propose([photo], min_face.tolist(), math.inf)
        found = np.concatenate([faces.boxes_xywh, proposals.boxes_xywh, listed])
        rolls = np.r_[faces.rolls, proposals.rolls, np.zeros(len(listed))]
        logits = np.r_[faces.logits, proposals.logits - UNCONFIRMED, np.full(len(listed), -1)]
        limits = np.repeat([0.25, 0.1], [len(scene.faces), len(scene.unsure)])
        false = (boxes.iou(found, np.concatenate([scene.faces, scene.unsure])) < limits).all(axis=1)
        false &= boxes.sides(found) >= SMALLEST
        certain = (boxes.iou(found, listed) > 0.3).any(axis=1) | (scene.source == "animals")
        columns = np.full(len(found), number), found, rolls, logits, np.asarray(certain)
        parts.append(Mistakes(*(column[false] for column in columns)))
    return joined(parts)
