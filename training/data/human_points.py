"""The points that people placed for HELEN, AFW, MTFL and CFP, as the face net's six."""

from pathlib import Path

import numpy as np

from indexer.arrays import Floats
from indexer.evaluation.landmarks import six_points
from training.data.sources import mtfl_points, photos_of

# Among CFP's 30 points, which cover the nearer half of a face.
CFP_EYE, CFP_NOSE, CFP_CORNER, CFP_LIPS = [12, 15], 21, 25, [26, 28]


def pts_points(photo: Path) -> Floats:
    """From the `.pts` file beside a photo, which counts the first pixel's centre as 1."""
    return six_points(np.loadtxt(photo.with_suffix(".pts"), comments=("v", "n", "{", "}")) - 0.5)


def cfp_points(data: Path, photo: Path) -> Floats:
    person, kind = photo.parts[-3:-1]
    file = data / "cfp" / "Data" / "Fiducials" / person / kind / f"{photo.stem}.txt"
    given, points = np.loadtxt(file, delimiter=",") - 0.5, np.full((6, 2), np.nan)
    near = int(given[CFP_NOSE, 0] < given[0, 0])  # point 0 is at the ear
    points[[near, 2, 3 + near]] = given[CFP_EYE].mean(axis=0), given[CFP_NOSE], given[CFP_CORNER]
    points[5] = given[CFP_LIPS].mean(axis=0)
    return points


def human_points(data: Path) -> dict[Path, Floats]:
    """For each photo, the (6, 2) points of its main face; NaN for those that its set lacks."""
    no_lips = np.full((1, 2), np.nan)
    return (
        {path: np.vstack([five, no_lips]) for path, five in mtfl_points(data).items()}
        | {path: pts_points(path) for name in ("helen", "afw") for path in photos_of(data, name)}
        | {path: cfp_points(data, path) for path in photos_of(data, "cfp-profile")}
    )
