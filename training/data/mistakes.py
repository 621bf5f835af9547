"""The detector's own false proposals: the others that the later nets must tell from faces."""

import math
from pathlib import Path

import numpy as np
from tqdm import tqdm

from indexer.analysis.settings import FACES_ACROSS
from indexer.arrays import Floats
from indexer.faces import boxes
from indexer.faces.detector import Detector
from indexer.faces.finder import SIZE_SLACK
from training.data.faces import Corpus

SMALLEST = 20  # pixels; a little under the least face that a scan looks for by default
MINING_LOGIT = -2.5  # below a scan's, so that there are more mistakes to learn from


def false_proposals(detector_file: Path, corpus: Corpus) -> Floats:
    """(n, 6): a scene's number, a box that the detector proposes there in error, and its logit."""
    detector, rows = Detector(detector_file), [np.empty((0, 6))]
    for number, scene in enumerate(tqdm(corpus.scenes, "mining")):
        if scene.source in ("fairface", "cfp-frontal", "cfp-profile", "mtfl"):  # little but a face
            continue
        photo, known = corpus.photos[number], np.concatenate([scene.faces, scene.unsure])
        limits = np.repeat([0.25, 0.1], [len(scene.faces), len(scene.unsure)])
        min_face = max(SMALLEST, math.sqrt(photo.size) / FACES_ACROSS)
        found, logits = detector.propose(photo, min_face, MINING_LOGIT)
        false = (boxes.iou(found, known) < limits).all(axis=1)
        false &= boxes.sides(found) >= SIZE_SLACK * SMALLEST
        # An animal counts as a sure mistake, whatever the detector made of it.
        found = np.concatenate([found[false], scene.animals])
        logits = np.concatenate([logits[false], np.full(len(scene.animals), 2)])
        rows.append(np.column_stack([np.full(len(found), number), found, logits]))
    return np.concatenate(rows)
