"""Command: have a teacher read the pose of each face in `scenes.jsonl`, into `poses.npy`."""

from pathlib import Path

import numpy as np
from tqdm import tqdm

from indexer.arrays import Floats
from indexer.errors import UsageError
from indexer.faces import boxes
from training.command import WORK, Weights, Work, run
from training.data.scenes import Scene, read_scenes
from training.data.store import grey_photos
from training.data.teachers import PoseTeacher

SMALLEST_LABELLED = 32  # pixels; the teacher guesses on less


def read_poses(work: Path, scenes: list[Scene]) -> list[Floats]:
    """For each scene, its faces' (n, 3) angles: NaN where there is no label."""
    file, counts = work / "poses.npy", [len(scene.faces) for scene in scenes]
    if not file.is_file() or len(poses := np.load(file)) != sum(counts):
        raise UsageError(f"{file} is absent or stale. Run `python -m training.label_poses` first.")
    return np.split(poses, np.cumsum(counts)[:-1])


def label_poses(opentrack: Weights, work: Work = WORK) -> None:
    """Label each face's pose, from which the confirmer learns how far a head is turned."""
    teacher, scenes = PoseTeacher(opentrack), read_scenes(work / "scenes.jsonl")
    photos = grey_photos([scene.path for scene in scenes], work)
    poses = [
        teacher.angles(photo, box) if boxes.sides(box) >= SMALLEST_LABELLED else np.full(3, np.nan)
        for scene, photo in zip(tqdm(scenes, "poses"), photos, strict=True)
        for box in scene.faces
    ]
    np.save(work / "poses.npy", poses)


if __name__ == "__main__":
    run(label_poses)
