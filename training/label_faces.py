"""Command: label each face in `scenes.jsonl` with its pose and its points, into `faces.npz`."""

import numpy as np
from tqdm import tqdm

from indexer.arrays import Floats
from indexer.faces import boxes
from indexer.media.decode import read_photo
from training.command import WORK, Data, Weights, Work, run
from training.data.faces import FACES_FILE, FaceLabels
from training.data.human_points import human_points
from training.data.scenes import SCENES_FILE, Scene, read_scenes
from training.data.teachers import BoxTeacher, PoseTeacher

SMALLEST_LABELLED = 32  # pixels; the teachers guess on less
TEACHER_TRUST = 0.25  # what one of YuNet's points counts for, beside one that a person placed


def with_human_points(scene: Scene, taught: Floats, placed: Floats | None) -> tuple[Floats, Floats]:
    """The scene's (n, 6, 2) points and their (n, 6) trust: people's where there are any."""
    points = np.concatenate([taught, np.full((len(taught), 1, 2), np.nan)], axis=1)
    trust = np.isfinite(points[..., 0]) * TEACHER_TRUST
    if placed is not None and len(points):
        gaps = np.linalg.norm(boxes.centres(scene.faces) - np.nanmean(placed, axis=0), axis=1)
        face, known = gaps.argmin(), np.isfinite(placed[:, 0])
        if gaps[face] < boxes.sides(scene.faces[face]) / 2:
            points[face, known], trust[face, known] = placed[known], 1
    return points, trust


def label_faces(data: Data, yunet: Weights, opentrack: Weights, work: Work = WORK) -> None:
    """Have opentrack's network read each pose, and YuNet place the points that no person has."""
    point_teacher, pose_teacher = BoxTeacher(yunet), PoseTeacher(opentrack)
    placed, rows = human_points(data.resolve()), []
    for scene in tqdm(read_scenes(work / SCENES_FILE), "labelling"):
        photo, count = read_photo(scene.path), len(scene.faces)
        angles, taught = np.full((count, 3), np.nan), np.full((count, 5, 2), np.nan)
        for n in np.flatnonzero(boxes.sides(scene.faces) >= SMALLEST_LABELLED):
            angles[n] = pose_teacher.angles(photo.grey, scene.faces[n])
            taught[n] = point_teacher.points(photo.rgb, scene.faces[n])
        rows.append((angles, *with_human_points(scene, taught, placed.get(scene.path))))
    FaceLabels(*map(np.concatenate, zip(*rows, strict=True))).save(work / FACES_FILE)


if __name__ == "__main__":
    run(label_faces)
