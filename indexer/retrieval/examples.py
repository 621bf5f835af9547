"""Reads poses from what a user gives: a photo, a folder of photos, or numbers."""

import math
import random
from collections.abc import Sequence
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from indexer.errors import IndexerError, UsageError
from indexer.index.nearest import Angles
from indexer.records import Analysis, Face, StrPath

if TYPE_CHECKING:
    from indexer.arrays import Pixels

MAX_MATCHED = 10_000  # photos: their spread is known well enough from this many


def typed_pose(near: str | Sequence[float]) -> Angles:
    """From "30,-10", "30,-10,5" or a tuple. A roll that is left out is zero."""
    try:
        parts = (
            near.replace("\N{MINUS SIGN}", "-").replace("°", "").split(",")
            if isinstance(near, str)
            else near
        )
        angles = [float(part) for part in parts]
    except (TypeError, ValueError):
        angles = []
    if len(angles) not in (2, 3) or not all(map(math.isfinite, angles)):
        raise UsageError(
            f"{near!r} is not a pose. Write YAW,PITCH or YAW,PITCH,ROLL, such as 40,-10"
        )
    yaw, pitch, roll = (*angles, 0.0)[:3]
    if abs(yaw) > 180 or abs(pitch) > 90 or abs(roll) > 180:
        raise UsageError("A pose's yaw and roll must be within 180°, and its pitch within 90°.")
    return yaw, pitch, roll


def example_faces(image: "StrPath | Pixels") -> list[Face]:
    """From left to right. There is at least one."""
    from indexer.analysis.analyzer import analyze

    name = image if isinstance(image, str | PathLike) else "the example"
    if isinstance(image, str | PathLike) and not Path(image).is_file():
        raise UsageError(f"The example {image} does not exist, or is not a file.")
    if found := analyze(image):
        return found
    raise IndexerError(
        f"No face was found in {name}. Try a closer crop or a clearer picture, or give the pose in "
        "degrees with --near YAW,PITCH."
    )


def pick(found: list[Face], number: int | None) -> int:
    """The number of the chosen face, from 1: the largest, unless one is asked for."""
    if number is None:
        return 1 + max(range(len(found)), key=lambda n: found[n].w * found[n].h)
    if not 1 <= number <= len(found):
        raise UsageError(
            f"The example has no face {number}. Choose from 1 to {len(found)}, from left to right."
        )
    return number


def pose_of(face: Face) -> Angles:
    if face.yaw is None or face.pitch is None or face.roll is None:
        raise UsageError("The example needs all three angles, which the net method gives.")
    return face.yaw, face.pitch, face.roll


def folder_faces(folder: StrPath) -> list[Face]:
    """Those of its photos, which need not be indexed. There is at least one."""
    from indexer.analysis.analyzer import analyse_file
    from indexer.analysis.settings import Settings
    from indexer.scanning.local_pool import LocalPool
    from indexer.scanning.walk import Walk

    if not Path(folder).exists():
        raise UsageError(f"The folder to match, {folder}, does not exist.")
    paths = [file.path for file in Walk([folder])]
    paths = sorted(random.Random(0).sample(paths, min(len(paths), MAX_MATCHED)))
    with closing(LocalPool(Settings.choose(), None, len(paths))) as pool:
        outcomes = [outcome for _, outcome in pool.run(analyse_file, paths)]
    if found := [face for each in outcomes if isinstance(each, Analysis) for face in each.faces]:
        return found
    raise IndexerError(f"No face was found in {folder}. Match a folder of photos that show people.")
