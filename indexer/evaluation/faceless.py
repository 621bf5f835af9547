"""Any folder of photos that show no person: every face found there is false."""

from pathlib import Path

import numpy as np

from indexer.errors import UsageError
from indexer.evaluation.measures import Report, Share
from indexer.evaluation.trial import Trial
from indexer.scanning.walk import Walk


def measure(folder: Path, trial: Trial) -> Report:
    paths = [Path(found.path) for found in Walk([folder])]
    if not paths:
        raise UsageError(f"{folder} holds no photo.")
    return {"photos with a face": Share.of(np.array([bool(a.faces) for a in trial.analyse(paths)]))}
