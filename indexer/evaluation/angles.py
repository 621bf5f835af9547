"""The measures of a set that has one face a photo, with known angles."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from indexer.arrays import Floats, Mask
from indexer.evaluation.measures import Errors, Report, Share
from indexer.pose.convention import angle_between, to_aflw, to_rotation
from indexer.records import Face

NEAR_FRONTAL = "yaw within 30°, pitch within 10°"  # where the triangle's paper measured it
YAW_BANDS = (0, 15, 30, 45, 60, 180)
PITCH_BANDS = (-90, -45, -30, -15, 15, 30, 45, 90)


def near_frontal(true: Floats) -> Mask:
    return (abs(true[:, 0]) <= 30) & (abs(true[:, 1]) <= 10)


def stored_angles(faces: Sequence[Face | None]) -> Floats:
    """(n, 4): yaw, pitch, roll and uncertainty; NaN where there is none."""
    rows = [(f.yaw, f.pitch, f.roll, f.uncertainty) if f else [None] * 4 for f in faces]
    return np.array(rows, float)


def angle_report(faces: Sequence[Face | None], true: Floats) -> Report:
    """`faces` has None for each that was missed. `true` is (n, 3), in the index's convention."""
    found, given = np.array([face is not None for face in faces]), stored_angles(faces)
    yaw, turn, level = given[:, 0], abs(true[:, 0]), abs(true[:, 1]) <= 30
    toward_truth = (yaw * np.sign(true[:, 0]))[found & level & (turn >= 75)]
    report: Report = {
        "found": Share.of(found),
        "found: pitch within 30°": Share.of(found[level]),
        "of those, at 75° of yaw or more, read as 50° or more": Share.of(toward_truth >= 50),
        "past 45° of yaw, stored under 20°": Share.of(abs(yaw[turn > 45]) < 20),
        "stored within 15° of yaw, truly within 25°": Share.of(turn[abs(yaw) <= 15] <= 25),
    }
    groups = {
        f"yaw {low}° to {high}°": ((turn > low) | (low == 0)) & (turn <= high)
        for low, high in pairwise(YAW_BANDS)
    } | {NEAR_FRONTAL: near_frontal(true), "all": turn >= 0}
    for name, rows in groups.items():
        report[f"with an angle: {name}"] = Share.of(~np.isnan(yaw[rows]))
    for n, angle in enumerate(("yaw", "pitch", "roll")):
        for name, rows in groups.items():
            report[f"{angle}: {name}"] = Errors.between(given[rows, n], true[rows, n])
    inward = true[:, 1] * (1 - 1e-9)  # a pitch on the edge of two bands is in the more level one
    for low, high in pairwise(PITCH_BANDS):
        rows, name = (inward > low) & (inward < high), f"pitch {low}° to {high}°"
        report[f"with an angle: {name}"] = Share.of(~np.isnan(yaw[rows]))
        report[f"pitch: {name}"] = Errors.between(given[rows, 1], true[rows, 1])
    return report


def rotation_report(faces: Sequence[Face | None], true: Floats) -> Report:
    """The measures that need all three angles: none, for a method that gives fewer."""
    given = stored_angles(faces)
    whole = np.isfinite(given[:, :3]).all(axis=1)
    if whole.sum() < 2:
        return {}
    angles, uncertainty, true = given[whole, :3], given[whole, 3], true[whole]
    errors = angle_between(to_rotation(angles), to_rotation(true))
    report: Report = {
        "mean of the three angles, in AFLW's order": Errors.between(to_aflw(angles), to_aflw(true)),
        "rotation: all": Errors.of(errors),
    }
    if np.isnan(uncertainty).any():
        return report
    ranked = errors[np.argsort(uncertainty, kind="stable")]
    surest, least_sure = ranked[: len(ranked) // 2], ranked[-max(len(ranked) // 10, 1) :]
    return report | {
        "rotation error within the uncertainty": Share.of(errors <= uncertainty),
        "error of the least sure tenth, over the surest half's": least_sure.mean() / surest.mean(),
        "rotation: the surest half": Errors.of(surest),
        "rotation: the least sure tenth": Errors.of(least_sure),
    }
