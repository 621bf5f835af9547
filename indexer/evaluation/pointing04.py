"""Pointing'04 (Gourier, Hall and Crowley 2004): 15 people, who aimed their heads at markers."""

import math
import re
from pathlib import Path

import numpy as np

from indexer.errors import UsageError
from indexer.evaluation.angles import angle_report
from indexer.evaluation.measures import Report
from indexer.evaluation.trial import Trial

NAME = re.compile(r"person\D*\d+(?P<pitch>[+-]\d+)(?P<yaw>[+-]\d+)", re.IGNORECASE)


def measure(folder: Path, trial: Trial) -> Report:
    names = {path: m for path in sorted(folder.rglob("*.jpg")) if (m := NAME.fullmatch(path.stem))}
    if not names:
        raise UsageError(
            f"{folder} holds no file like person01107-60+0.jpg: it is not Pointing'04."
        )
    # Its yaw is positive to the image's left, and it gives no roll.
    true = np.array([(-int(name["yaw"]), int(name["pitch"]), math.nan) for name in names.values()])
    faces = [
        max(analysis.faces, key=lambda face: face.w * face.h, default=None)
        for analysis in trial.analyse(list(names))
    ]
    return angle_report(faces, true)
