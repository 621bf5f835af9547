"""The points that people placed for HELEN, AFW, MTFL and CFP, as the face net's six."""

from pathlib import Path

import numpy as np

from indexer.arrays import Floats
from indexer.faces import boxes
from indexer.shape_fit.landmarks import six_points
from training.data.faces import Corpus
from training.data.sources import mtfl_points, photos_of

# Among CFP's 30 points, which cover the nearer half of a face.
CFP_EYE, CFP_NOSE, CFP_CORNER, CFP_LIPS = [12, 15], 21, 25, [26, 28]


def pts_landmarks(photo: Path) -> Floats:
    """(68, 2), from the `.pts` file beside a photo, which counts the first pixel's centre as 1."""
    return np.loadtxt(photo.with_suffix(".pts"), comments=("v", "n", "{", "}")) - 0.5


def pts_points(photo: Path) -> Floats:
    return six_points(pts_landmarks(photo))


def cfp_points(data: Path, photo: Path) -> Floats:
    person, kind = photo.parts[-3:-1]
    file = data / "cfp" / "Data" / "Fiducials" / person / kind / f"{photo.stem}.txt"
    given, points = np.loadtxt(file, delimiter=",") - 0.5, np.full((6, 2), np.nan)
    near = int(given[CFP_NOSE, 0] < given[0, 0])  # point 0 is at the ear
    points[[near, 2, 3 + near]] = given[CFP_EYE].mean(axis=0), given[CFP_NOSE], given[CFP_CORNER]
    points[5] = given[CFP_LIPS].mean(axis=0)
    return points


def face_at(boxes_xywh: Floats, points_xy: Floats) -> int | None:
    """Which of the boxes, of which there is at least one, these points belong to."""
    gaps = np.linalg.norm(boxes.centres(boxes_xywh) - np.nanmean(points_xy, axis=0), axis=1)
    face = int(gaps.argmin())
    return face if gaps[face] < boxes.sides(boxes_xywh[face]) / 2 else None


def human_points(data: Path) -> dict[Path, Floats]:
    """For each photo, the (6, 2) points of its main face; NaN for those that its set lacks."""
    no_lips = np.full((1, 2), np.nan)
    return (
        {path: np.vstack([five, no_lips]) for path, five in mtfl_points(data).items()}
        | {path: pts_points(path) for name in ("helen", "afw") for path in photos_of(data, name)}
        | {path: cfp_points(data, path) for path in photos_of(data, "cfp-profile")}
    )


def human_landmarks(corpus: Corpus) -> dict[int, Floats]:
    """The (68, 2) landmarks of HELEN's and AFW's faces that have a pose, by their corpus rows."""
    placed, first_rows = {}, np.searchsorted(corpus.owners, np.arange(len(corpus.scenes)))
    for scene, first_row in zip(corpus.scenes, first_rows.tolist(), strict=True):
        if scene.source in ("helen", "afw") and len(scene.faces):
            landmarks = pts_landmarks(scene.path)
            if (face := face_at(scene.faces, landmarks)) is not None:
                placed[first_row + face] = landmarks
    return {n: points for n, points in placed.items() if np.isfinite(corpus.labels.angles[n, 0])}
