"""Pointing'04 (Gourier, Hall and Crowley 2004): 15 people, who aimed their heads at markers."""

import math
import re
from pathlib import Path

import numpy as np

from indexer.arrays import Floats
from indexer.errors import UsageError
from indexer.evaluation.angles import angle_report, stored_angles
from indexer.evaluation.measures import Errors, Report
from indexer.evaluation.trial import Trial
from indexer.records import Face

NAME = re.compile(
    r"person\D*(?P<sitting>\d{3})\d*(?P<pitch>[+-]\d+)(?P<yaw>[+-]\d+)", re.IGNORECASE
)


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
    sittings = [name["sitting"] for name in names.values()]
    return angle_report(faces, true) | modified_report(faces, true, sittings)


def modified_report(faces: list[Face | None], true: Floats, sittings: list[str]) -> Report:
    """The swarm paper's modified error: each person's own frontal estimate is taken off first."""
    given, true = stored_angles(faces)[:, :2], true[:, :2]
    frontal = ~true.any(axis=1)
    zeros = {sittings[n]: given[n] for n in np.flatnonzero(frontal)}
    modified = given - [zeros.get(sitting, (math.nan,) * 2) for sitting in sittings]
    # The frontal photos are left out, for their modified error is zero by its definition.
    groups = {"both within 30°": (abs(true) <= 30).all(axis=1) & ~frontal, "all": ~frontal}
    return {
        f"{angle}, {kind}: {name}": Errors.between(angles[rows, n], true[rows, n])
        for n, angle in enumerate(("yaw", "pitch"))
        for name, rows in groups.items()
        for kind, angles in (("plain", given), ("modified", modified))
        if (kind, name) != ("plain", "all")
    }
