"""Command: write the CSV files of points that the shipped eye and mouth nets learn from."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from indexer.arrays import Floats
from indexer.evaluation.points_csv import COLUMNS
from indexer.faces import boxes
from indexer.shape_fit.landmarks import TRIANGLE
from training.command import WORK, Data, Work, run
from training.data.faces import Corpus
from training.data.human_points import pts_points
from training.data.sources import photos_of

SMALLEST = 64  # pixels; a portrait would enlarge a smaller face
MAX_YAW, MAX_PITCH = 42, 35
EACH_BAND = 2000  # faces for each 10° of yaw, so that frontal ones don't swamp the rest
REPEATS = 12  # of each face that a person marked: its points are the more exact
# The front of the lips, from the midpoint of the mouth's corners, in eye distances: right, down and
# away from the viewer. Real lips stand about 0.3 forward. The triangle's formula reads low, and
# placing them further forward makes up for part of that.
LIPS = np.array([0, 0.06, -0.55])


def lips_from_corners(points_xy: Floats, rotation: Floats) -> Floats:
    """The front of the lips, from the other five of (6, 2) points."""
    eye_distance = np.linalg.norm(points_xy[1] - points_xy[0]) / np.linalg.norm(rotation[:2, 0])
    return points_xy[3:5].mean(axis=0) + eye_distance * rotation[:2] @ LIPS


def model_labelled(corpus: Corpus) -> Iterator[tuple[Path, Floats]]:
    points, (yaw, pitch, _) = corpus.labels.points_xy, abs(corpus.labels.angles).T
    sides = boxes.sides(corpus.boxes_xywh)
    usable = (yaw < MAX_YAW) & (pitch < MAX_PITCH) & (sides >= SMALLEST)
    usable &= (corpus.labels.trust[:, 5] < 1) & (np.ptp(points[:, :2, 0], axis=1) > sides / 5)
    rng = np.random.default_rng(0)
    bands = [np.flatnonzero(usable & (yaw // 10 == band)) for band in range(5)]
    for n in np.sort(np.concatenate([rng.permutation(band)[:EACH_BAND] for band in bands])):
        owner = corpus.owners[n]
        triangle = np.vstack([points[n, :2], lips_from_corners(points[n], corpus.rotations[n])])
        if (triangle > 0).all() and (triangle < corpus.photos[owner].shape[::-1]).all():
            yield corpus.scenes[owner].path, triangle


def human_labelled(data: Path, sources: list[str], repeats: int) -> Iterator[tuple[Path, Floats]]:
    for source in sources:
        for path in photos_of(data.resolve(), source):
            yield from [(path, pts_points(path)[TRIANGLE])] * repeats


def write_points(file: Path, faces: Iterable[tuple[Path, Floats]]) -> None:
    with file.open("w", encoding="utf-8", newline="") as stream:
        rows = [(path, *points.ravel().round(2)) for path, points in faces]
        csv.writer(stream).writerows([("path", *COLUMNS), *rows])


def label_points(data: Data, work: Work = WORK) -> None:
    """Write points.csv to train on, and points-test.csv, of HELEN's test set, to measure on."""
    placed = human_labelled(data, ["helen", "afw"], REPEATS)
    write_points(work / "points.csv", [*placed, *model_labelled(Corpus.load(work))])
    write_points(work / "points-test.csv", human_labelled(data, ["helen-test"], 1))


if __name__ == "__main__":
    run(label_points)
