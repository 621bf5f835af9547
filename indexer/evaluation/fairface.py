"""FairFace val (Kärkkäinen and Joo 2021): tight crops with race labels, to show who is missed."""

import csv
from pathlib import Path

import numpy as np

from indexer.arrays import Floats
from indexer.errors import UsageError
from indexer.evaluation.measures import Report, Share
from indexer.evaluation.trial import Trial, largest_face
from indexer.records import Face

LABELS = "fairface_label_val.csv"
MIN_WIDTH = 90  # a narrower face is someone in the background
NEAR_FRONTAL = 20  # degrees of yaw and of pitch


def read_labels(folder: Path) -> dict[Path, str]:
    """Each photo's group."""
    if not (folder / LABELS).is_file():
        raise UsageError(f"{folder} holds no {LABELS}, so it is not FairFace.")
    # The photos may have been unpacked into a folder of their own.
    root = next(
        (val.parent for val in (*folder.glob("val"), *sorted(folder.glob("*/val")))), folder
    )
    rows = list(csv.DictReader((folder / LABELS).read_text("utf-8-sig", "replace").splitlines()))
    if not rows or not all(row.get("file") and row.get("race") for row in rows):
        raise UsageError(
            f"{folder / LABELS} needs a file and a race in each row, with commas between."
        )
    return {root / row["file"]: row["race"] for row in rows}


def measure(folder: Path, trial: Trial) -> Report:
    labels = read_labels(folder)
    analyses = trial.analyse(list(labels))
    large = [[face for face in each.faces if face.w > MIN_WIDTH] for each in analyses]
    groups = np.array(list(labels.values()))
    outcomes = {
        "with a box": np.array([bool(faces) for faces in large]),
        "found, with a yaw": np.array([any(f.yaw is not None for f in faces) for faces in large]),
    }
    report: Report = {}
    for name, hits in outcomes.items():
        report[name] = Share.of(hits)
        report |= {
            f"{name}: {group}": Share.of(hits[groups == group]) for group in np.unique(groups)
        }
    return report | quality_report([*map(largest_face, analyses)], groups)


def quality_report(faces: list[Face | None], groups: Floats) -> Report:
    """Whether one group's eyes are more often read as closed, or its faces as worse."""
    rows = [(f.yaw, f.pitch, f.eyes_open, f.quality) if f else [None] * 4 for f in faces]
    yaw, pitch, eyes_open, quality = np.array(rows, float).T
    frontal, report = (abs(yaw) <= NEAR_FRONTAL) & (abs(pitch) <= NEAR_FRONTAL), Report()
    for group in np.unique(groups[np.isfinite(quality)]):
        own = groups == group
        report[f"near frontal, read as closed: {group}"] = Share.of(eyes_open[own & frontal] < 0.5)
        report[f"median quality: {group}"] = float(np.nanmedian(quality[own]))
    return dict(sorted(report.items()))
