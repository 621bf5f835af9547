"""AFLW2000-3D (Zhu et al. 2016): photos in the wild, at every pose, with a `.mat` each."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from indexer.arrays import Floats
from indexer.errors import IndexerError, UsageError
from indexer.evaluation.angles import NEAR_FRONTAL, angle_report, near_frontal, rotation_report
from indexer.evaluation.measures import Errors, Report
from indexer.evaluation.patches import patch_report
from indexer.evaluation.points_csv import MarkedFace
from indexer.evaluation.trial import Trial, boxes_of
from indexer.faces import boxes
from indexer.methods.triangle.formula import triangle_yaw
from indexer.pose.convention import from_aflw
from indexer.records import Analysis, Face
from indexer.shape_fit.landmarks import TRIANGLE, six_points

MAX_ANGLE = 99  # the usual protocol drops faces with an angle beyond this
MIN_IOU = 0.25


@dataclass(frozen=True)
class Sample:
    path: Path
    angles: Floats  # in the index's convention
    landmarks_xy: Floats  # (68, 2)


def read_samples(folder: Path) -> list[Sample]:
    samples = []
    for file in sorted(folder.rglob("image*.mat")):
        try:
            labels = loadmat(file, variable_names=("Pose_Para", "pt3d_68"))
            pitch, yaw, roll = np.degrees(labels["Pose_Para"][0, :3])
            landmarks = labels["pt3d_68"][:2].T.astype(float)
        except Exception as error:  # SciPy raises many kinds on a damaged file
            raise IndexerError(f"{file} is not one of AFLW2000's label files: {error!r}") from error
        if max(abs(pitch), abs(yaw), abs(roll)) <= MAX_ANGLE:
            angles = from_aflw(np.array([yaw, pitch, roll]))
            samples.append(Sample(file.with_suffix(".jpg"), angles, landmarks))
    if not samples:
        raise UsageError(f"{folder} holds no file like image00002.mat, so it is not AFLW2000.")
    return samples


def labelled_face(landmarks_xy: Floats, analysis: Analysis) -> Face | None:
    """The found face that best overlaps the landmarks."""
    overlaps = boxes.iou(boxes.bounding(landmarks_xy)[None], boxes_of(analysis.faces))[0]
    return analysis.faces[overlaps.argmax()] if overlaps.max(initial=0) >= MIN_IOU else None


def measure(folder: Path, trial: Trial) -> Report:
    samples = read_samples(folder)
    analyses = trial.analyse([sample.path for sample in samples])
    faces = [*map(labelled_face, (sample.landmarks_xy for sample in samples), analyses)]
    true = np.array([sample.angles for sample in samples])
    report = angle_report(faces, true) | rotation_report(faces, true)
    return (
        report | _parts_report(samples, true, trial)
        if trial.settings.method == "triangle"
        else report
    )


def _parts_report(samples: list[Sample], true: Floats, trial: Trial) -> Report:
    """The triangle method's parts on their own, given the true landmarks."""
    near = near_frontal(true)
    marked = [
        MarkedFace(sample.path, six_points(sample.landmarks_xy)[TRIANGLE], str(sample.path))
        for sample, is_near in zip(samples, near, strict=True)
        if is_near
    ]
    ideal = np.array([triangle_yaw(face.points_xy[:2], face.points_xy[2]) for face in marked])
    errors = Errors.between(ideal, true[near, 0])
    return {f"yaw from true landmarks: {NEAR_FRONTAL}": errors} | patch_report(marked, trial)
