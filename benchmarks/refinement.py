"""Compares `pso` with the net that it refines, face by face, on each half of AFLW2000's photos.

python benchmarks/refinement.py AFLW2000_DIR

The first half, which is every second photo, is the one that `pso` was tuned on.
"""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np

from indexer.analysis.analyzer import examine_file
from indexer.analysis.settings import Settings
from indexer.arrays import Floats
from indexer.evaluation.aflw2000 import Sample, labelled_face, read_samples
from indexer.evaluation.angles import YAW_BANDS
from indexer.evaluation.measures import Errors, Report, report_lines
from indexer.methods.pso import fit_noise, landmark_fitter
from indexer.pose.convention import to_aflw, to_angles
from indexer.records import Analysis, size_of

READERS = ("net", "pso", "the fit alone")
SETTINGS = Settings.choose("pso")
FITTER = landmark_fitter(SETTINGS.model("shape.npz"))


def readings(sample: Sample) -> Floats:
    """(3, 3): each reader's angles, or NaN. The fit alone knows nothing of the net's rotation."""
    examined = examine_file(SETTINGS, sample.path)
    face = labelled_face(sample.landmarks_xy, Analysis(0, 0, tuple(examined.faces)))
    stages = next((each.refinement for each in examined.readings if each.face is face), None)
    if face is None or stages is None:
        return np.full((3, 3), np.nan)
    noise = fit_noise(stages.errors[None], np.array([size_of(face)]))
    alone = to_angles(FITTER.fit(stages.landmarks_xy[None], noise).rotations[0])
    return np.array([*((each.yaw, each.pitch, each.roll) for each in (stages.before, face)), alone])


def report(samples: list[Sample]) -> Report:
    given, true = np.array([*map(readings, samples)]), np.array([s.angles for s in samples])
    yaw, errors = abs(true[:, 0]), Report()
    for low, high in (*pairwise(YAW_BANDS), (0, 60), (0, 180)):
        rows = (low <= yaw) & (yaw < high)
        for n, reader in enumerate(READERS):
            name = f"yaw {low}° to {high}°: {reader}"
            errors[name] = Errors.between(to_aflw(given[rows, n]), to_aflw(true[rows]))
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", type=int, choices=(1, 2), default=2)
    args = parser.parse_args()
    print(*report_lines(report(read_samples(args.folder)[args.half - 1 :: 2])), sep="\n")


if __name__ == "__main__":
    main()
