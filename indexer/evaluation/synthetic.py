"""The shape fit's errors on faces of the model itself: the swarm paper's experiments, and ours."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from indexer.evaluation.measures import Report
from indexer.evaluation.synthetic_faces import FOCAL_PIXELS, Misses, Shots, photograph, snapshots
from indexer.shape_fit.camera import DISTANCE
from indexer.shape_fit.fit import WIDE, Fitter, Prior
from indexer.shape_fit.from_points import NOISE, PointsFitter
from indexer.shape_fit.landmarks import COUNT, FIFTEEN, FIVE
from indexer.shape_fit.shape import DEFAULT_COMPONENTS, ShapeModel
from indexer.shape_fit.swarm import Swarm

NOTE = """\
Random faces of the shape model. The first table is of pose_from_points, which is told nothing, and
gives the angle between the true and the fitted rotation. The rest follow the paper: every 10° of
yaw and pitch, in its order of angles, with the roll held at zero. Yaw is undefined at a pitch of
±90°, so those poses are left out of the yaw error."""

FACES = 20
CURVE_STRIDE = 3  # a curve takes every third shot
EXACT = 0.00008  # metres: the noise that the fit assumes of exact points
EXACT_ALONE = 0.0004  # the same for the swarm alone, which can't follow so narrow a valley
SNAPSHOTS = 100  # photos in the table of pose_from_points, for each face in the paper's
LONG = Swarm(particles=100, steps=250)  # for the swarm alone
FIXED_INERTIA = 0.729  # the usual one


@dataclass(frozen=True)
class Experiment:
    title: str
    axis: str | None  # what its rows vary, if that is a number
    rows: dict[str, Misses]
    measures: tuple[str, ...] = ("yaw", "pitch")

    def report(self) -> Report:
        return {
            f"{angle}: {name} {self.axis or ''}".rstrip(): misses.errors()[angle]
            for angle in self.measures
            for name, misses in self.rows.items()
        }


def fit_level(fitter: Fitter, shots: Shots, stride: int = 1, noise: float = EXACT) -> Misses:
    """From a frontal start, knowing only that the roll is zero."""
    shots = Shots(shots.points_xy[::stride, : len(fitter.model.mean)], shots.angles[::stride])
    zeros = np.zeros_like(shots.angles)
    prior = Prior(zeros, zeros + np.array([WIDE, WIDE, 0.1]))
    return shots.misses(fitter.fit(shots.points_xy, noise, prior).rotations)


def from_points(model: ShapeModel, count: int) -> Experiment:
    fitter, rows = PointsFitter(model), {}
    subsets = {"5 points": [*range(len(FIVE))]}
    if len(dense := model.dense(0, 0).pairs) == COUNT:
        subsets["68 points"] = [*map(model.pairs.index, dense)]
    for roll, any_roll in (("rolled as real heads are", False), ("at any roll", True)):
        shots = snapshots(model, count, any_roll)
        for name, points in subsets.items():
            rows[f"{name}, {roll}"] = shots.misses(fitter.fit(shots.points_xy[:, points]).rotations)
    title = f"pose_from_points, on {count} faces of every component and expression"
    return Experiment(title, None, rows, ("rotation",))


def run_experiments(model: ShapeModel, faces: int = FACES) -> Iterator[Experiment]:
    yield from_points(model, SNAPSHOTS * faces)

    model = model.cut(len(model.components), len(FIFTEEN))
    usual, most = model.cut(DEFAULT_COMPONENTS, len(model.mean)), len(model.components)
    fitter = Fitter(model.cut(DEFAULT_COMPONENTS))
    alone = replace(fitter, swarm=LONG, descents=0)
    own, any_shape = photograph(usual, faces), photograph(model, faces)

    rows = {
        "the whole fit": fit_level(fitter, own),
        "the swarm alone": fit_level(alone, own, noise=EXACT_ALONE),
        f"the whole fit, on {15 * faces} faces": fit_level(
            fitter, photograph(usual, 15 * faces), 7
        ),
    }
    yield Experiment(f"361 poses, {faces} faces of {len(usual.components)} components", None, rows)

    counts = [n for n in (0, 5, 10, 15, 25, 50, 100, 150) if n < most] + [most]
    rows = {str(n): fit_level(Fitter(model.cut(n)), any_shape, CURVE_STRIDE, NOISE) for n in counts}
    yield Experiment(f"Components in the fit, on faces of all {most}", "components", rows)

    counts = [n for n in (5, 6, 7, 9, 11, 13, 15) if n <= len(model.mean)]
    fitters = {str(n): Fitter(model.cut(DEFAULT_COMPONENTS, n)) for n in counts}
    rows = {name: fit_level(each, own, CURVE_STRIDE) for name, each in fitters.items()}
    yield Experiment("Points in the fit", "points", rows)

    rows = {}
    for pixels in (0, 0.25, 0.5, 1, 2, 4):
        noisy, assumed = (
            photograph(usual, faces, noise=pixels),
            EXACT + pixels * DISTANCE / FOCAL_PIXELS,
        )
        rows[f"{pixels:g}"] = fit_level(fitter, noisy, CURVE_STRIDE, assumed)
    yield Experiment("Noise in the points, with the eyes 60 px apart", "px", rows)

    fixed = replace(alone, swarm=replace(LONG, inertia=(FIXED_INERTIA, FIXED_INERTIA)))
    rows = {
        "adaptive, {} to {}".format(*LONG.inertia): fit_level(
            alone, own, CURVE_STRIDE, EXACT_ALONE
        ),
        f"fixed at {FIXED_INERTIA}": fit_level(fixed, own, CURVE_STRIDE, EXACT_ALONE),
    }
    yield Experiment("Inertia, with the swarm alone", None, rows)
