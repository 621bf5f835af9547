"""A third of WIDER FACE val (Yang et al. 2016): crowded scenes, for detection."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from indexer.arrays import Floats, Mask
from indexer.errors import UsageError
from indexer.evaluation.measures import Report, Share
from indexer.evaluation.trial import Trial, boxes_of
from indexer.evaluation.wider_labels import read_val
from indexer.faces import boxes
from indexer.records import Analysis

MIN_IOU = 0.4
PRECISION = 0.95


def counted_faces(labelled_xywh: Floats, analysis: Analysis) -> Mask:
    min_side = max(32, math.sqrt(analysis.width * analysis.height) / 30)
    return labelled_xywh[:, 2:].min(axis=1) >= min_side


def verdicts(labelled_xywh: Floats, analysis: Analysis) -> Iterator[tuple[float, bool]]:
    """Each detection's score, and whether it is right. Those of small faces are left out."""
    faces = sorted(analysis.faces, key=lambda face: -face.score)
    counted = counted_faces(labelled_xywh, analysis)
    unclaimed = counted.copy()
    for face, overlaps in zip(faces, boxes.iou(boxes_of(faces), labelled_xywh), strict=True):
        matches = overlaps >= MIN_IOU
        if (matches & unclaimed).any():
            unclaimed[(overlaps * unclaimed).argmax()] = False
            yield face.score, True
        elif not (matches & ~counted).any():
            yield face.score, False


def detection_report(scenes: list[tuple[Floats, Analysis]]) -> Report:
    total = sum(int(counted_faces(*scene).sum()) for scene in scenes)
    ranked = sorted((row for scene in scenes for row in verdicts(*scene)), reverse=True)
    scores, right = np.reshape(ranked, (-1, 2)).T
    hits = right.cumsum()
    cuts = np.diff(scores, append=-1) != 0  # a threshold can't part equal scores
    precise = cuts & (hits >= PRECISION * np.arange(1, len(hits) + 1))
    return {
        "recall": Share(int(right.sum()), total),
        "precision": Share.of(right),
        f"recall at {PRECISION:.0%} precision": Share(int(hits[precise].max(initial=0)), total),
    }


def measure(folder: Path, trial: Trial) -> Report:
    labels, _ = read_val(folder)
    if not labels:
        raise UsageError(f"The label file in {folder} lists no photo.")
    return detection_report(list(zip(labels.values(), trial.analyse(list(labels)), strict=True)))
