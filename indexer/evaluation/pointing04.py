"""Pointing'04 (Gourier, Hall and Crowley 2004): 15 people, who aimed their heads at markers."""

import math
import re
from pathlib import Path

import numpy as np

from indexer.arrays import Floats
from indexer.errors import UsageError
from indexer.evaluation.angles import angle_report, stored_angles
from indexer.evaluation.measures import Errors, Report, Share
from indexer.evaluation.trial import Trial, largest_face
from indexer.records import Analysis, Face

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
    analyses = trial.analyse(list(names))
    faces = [*map(largest_face, analyses)]
    sittings = [name["sitting"] for name in names.values()]
    return (
        angle_report(faces, true)
        | modified_report(faces, true, sittings)
        | steep_report(analyses, true[:, 1])
    )


def steep_report(analyses: list[Analysis], pitches: Floats) -> Report:
    """Whether a raised chin is read as one, or its throat is taken for a level face."""
    read = [[face.pitch for face in each.faces if face.pitch is not None] for each in analyses]
    level = np.array([min(each, default=90) < 12 for each in read])
    raised = np.array([max(each, default=0) > 35 for each in read])
    return {
        "at +60° and +90° of pitch, photos with a face under 12°": Share.of(level[pitches >= 60]),
        "at +90° of pitch, photos with a face past 35°": Share.of(raised[pitches == 90]),
    }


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
