"""The WIDER third's labels for blur and occlusion: do the stored values tell them apart?"""

import math
from pathlib import Path

import numpy as np
from scipy.stats import rankdata

from indexer.arrays import Floats, Mask
from indexer.evaluation.measures import Report, Share
from indexer.evaluation.trial import Trial, boxes_of
from indexer.evaluation.wider import MIN_IOU
from indexer.evaluation.wider_labels import label_name, read_annotations, read_val
from indexer.faces import boxes
from indexer.records import Face

MIN_SIDE = 48  # pixels, of a labelled box's longer side


def area_under_roc(values: Floats, positive: Mask) -> float:
    """The chance that a positive has a higher value than a negative. A tie counts as a half."""
    positives, negatives = int(positive.sum()), int((~positive).sum())
    wins = rankdata(values)[positive].sum() - positives * (positives + 1) / 2
    return float(wins / (positives * negatives)) if positives and negatives else math.nan


def measure(folder: Path, trial: Trial) -> Report:
    paths, annotations = list(read_val(folder)[0]), read_annotations(folder, "val")
    faces: list[Face] = []
    blurred, hidden, labelled = [], [], 0
    for path, analysis in zip(paths, trial.analyse(paths), strict=True):
        labels = annotations[label_name(path)]
        overlaps = boxes.iou(labels.boxes_xywh, boxes_of(analysis.faces))
        for n in np.flatnonzero(labels.valid & (boxes.sides(labels.boxes_xywh) >= MIN_SIDE)):
            labelled += 1
            if overlaps[n].max(initial=0) >= MIN_IOU:
                faces.append(analysis.faces[overlaps[n].argmax()])
                blurred.append(labels.blur[n] > 0)
                hidden.append(labels.occlusion[n] > 0)
    sharpness, occlusion = np.array([(f.sharpness, f.occlusion) for f in faces]).reshape(-1, 2).T
    return {
        f"faces of {MIN_SIDE} px or more that are found": Share(len(faces), labelled),
        "sharpness: area under the ROC curve": area_under_roc(sharpness, ~np.array(blurred, bool)),
        "occlusion: area under the ROC curve": area_under_roc(occlusion, np.array(hidden, bool)),
    }
