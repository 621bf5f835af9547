"""Closed eyes and open ones: a fifth of CEW (Song et al. 2014), and the Yale faces."""

from pathlib import Path

import numpy as np

from indexer.errors import UsageError
from indexer.evaluation.held_out import is_held_out
from indexer.evaluation.measures import Report, Share
from indexer.evaluation.trial import Trial, largest_face

YALE_CLOSED = (".sleepy", ".wink")


def measure(folder: Path, trial: Trial) -> Report:
    """A face that is missed, or whose eyes are not made out, counts as read wrongly."""
    yale = sorted(folder.glob("yale/subject*"))
    groups = {
        ("CEW", "closed"): [*filter(is_held_out, sorted(folder.glob("cew/*.jpg")))],
        **{(f"Yale, {n[1:]}", "closed"): [p for p in yale if n in p.suffixes] for n in YALE_CLOSED},
        ("Yale, the rest", "open"): [p for p in yale if not set(p.suffixes) & set(YALE_CLOSED)],
    }
    report: Report = {}
    for (source, state), paths in groups.items():
        if paths:
            faces = map(largest_face, trial.analyse(paths))
            chances = np.array([face and face.eyes_open for face in faces], float)
            right = chances >= 0.5 if state == "open" else chances < 0.5
            report[f"{source}: read as {state}"] = Share.of(right)
            report[f"{source}: not made out"] = Share.of(np.isnan(chances))
    if not report:
        raise UsageError(f"{folder} holds no photo in cew/ or in yale/.")
    return report
