"""The measures of a set that has one face a photo, with known angles."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from indexer.arrays import Floats, Mask
from indexer.evaluation.measures import Errors, Report, Share
from indexer.records import Face

NEAR_FRONTAL = "yaw within 30°, pitch within 10°"  # where the triangle's paper measured it
YAW_BANDS = (0, 15, 30, 45, 60, 180)


def near_frontal(true: Floats) -> Mask:
    within: Mask = (abs(true[:, 0]) <= 30) & (abs(true[:, 1]) <= 10)
    return within


def angle_report(faces: Sequence[Face | None], true: Floats) -> Report:
    """`faces` has None for each that was missed. `true` is (n, 3), in the index's convention."""
    found = np.array([face is not None for face in faces])
    yaw, roll = np.array([(f.yaw, f.roll) if f else (None, None) for f in faces], float).T
    turn, near = abs(true[:, 0]), near_frontal(true)
    report: Report = {
        "found": Share.of(found),
        "found: pitch within 30°": Share.of(found[abs(true[:, 1]) <= 30]),
        "past 45° of yaw, stored under 20°": Share.of(abs(yaw[turn > 45]) < 20),
        "stored within 15° of yaw, truly within 25°": Share.of(turn[abs(yaw) <= 15] <= 25),
    }
    groups = {NEAR_FRONTAL: near} | {
        f"yaw {low}° to {high}°": ((turn > low) | (low == 0)) & (turn <= high)
        for low, high in pairwise(YAW_BANDS)
    }
    for name, rows in groups.items():
        report[f"with an angle: {name}"] = Share.of(~np.isnan(yaw[rows]))
        report[f"yaw: {name}"] = Errors.between(yaw[rows], true[rows, 0])
    report["yaw: all"] = Errors.between(yaw, true[:, 0])
    if not np.isnan(true[:, 2]).all():
        report[f"roll: {NEAR_FRONTAL}"] = Errors.between(roll[near], true[near, 2])
        report["roll: all"] = Errors.between(roll, true[:, 2])
    return report
