"""Command: compute `shape.npz`, the morphable shape, from ICT-FaceKit's 68 landmarks."""

import numpy as np

from indexer.arrays import Floats
from indexer.pose.convention import to_angles, to_rotation
from indexer.shape_fit.fit import Fitter
from indexer.shape_fit.from_points import NOISE
from indexer.shape_fit.landmarks import EVERY, FIFTEEN, JAW, MIRRORED, midpoints
from indexer.shape_fit.model_files import Y_UP
from indexer.shape_fit.shape import DEFAULT_COMPONENTS, ShapeModel
from training.command import WORK, Data, Out, Work, run
from training.data.faces import Corpus, FaceLabels
from training.data.human_points import human_landmarks

METRES = 0.01  # ICT's unit
# ICT's expressions run from 0 to 1, and most are off at any one time. This is taken as the
# standard deviation of each.
EXPRESSION_DEVIATION = 0.25
PAIRS = [*FIFTEEN, *EVERY]
LEVELLING_FACES = 10_000
DEPTH_DAMPING = 0.02  # most drawn faces are near frontal, and so say little of depth


def principal_components(modes: Floats) -> Floats:
    """From (n, 68, 3) modes with N(0, 1) weights, to as many components, the largest first.

    ICT's own order is that of the whole head. The covariance is known, so no faces are drawn.
    """
    centred = (modes - modes.mean(axis=1, keepdims=True)).reshape(len(modes), -1)
    _, deviations, axes = np.linalg.svd(centred, full_matrices=False)
    return (deviations[:, None] * axes).reshape(modes.shape)


def tilt(model: ShapeModel, labels: FaceLabels) -> float:
    """The pitch that `model` must be given, so that its fits agree with the labelled poses."""
    placed = (labels.trust[:, :5] > 0).all(axis=1) & np.isfinite(labels.angles[:, 0])
    rows = np.random.default_rng(0).permutation(np.flatnonzero(placed))[:LEVELLING_FACES]
    fits = Fitter(model.cut(DEFAULT_COMPONENTS)).fit(labels.points_xy[rows, :5], NOISE)
    gaps = to_rotation(labels.angles[rows]).swapaxes(1, 2) @ fits.rotations
    return float(np.median(to_angles(gaps)[:, 1]))


def drawn_offsets(mean: Floats, landmarks_xy: Floats, rotations: Floats) -> Floats:
    """(68, 3): the shifts that best lay the mean face on (n, 68, 2) landmarks, at their poses."""
    axes, features = rotations[:, :2], np.s_[:, JAW.stop :]
    seen, drawn = (
        points - points[features].mean(axis=1, keepdims=True)
        for points in (mean @ axes.swapaxes(1, 2), landmarks_xy)
    )
    scales = (seen**2)[features].sum(axis=(1, 2)) / (seen * drawn)[features].sum(axis=(1, 2))
    pulls = ((drawn * scales[:, None, None] - seen) @ axes).mean(axis=0)
    offsets = pulls @ np.linalg.inv(
        (axes.swapaxes(1, 2) @ axes).mean(axis=0) + DEPTH_DAMPING * np.eye(3)
    )
    return (offsets + offsets[MIRRORED] * (-1, 1, 1)) / 2


def build_shape_model(data: Data, out: Out, work: Work = WORK) -> None:
    """PCA; one rotation to the index's level; and the offsets of people's landmarks."""
    with np.load(data / "ict-facekit" / "landmarks68.npz") as ict:
        mean, identity, moves = (ict[n] * Y_UP * METRES for n in ("mean", "identity", "expression"))
    moving = [
        midpoints(principal_components(m), PAIRS) for m in (identity, EXPRESSION_DEVIATION * moves)
    ]
    corpus, points = Corpus.load(work), midpoints(mean, PAIRS)
    pitch = tilt(
        ShapeModel(points, moving[0], moving[1], PAIRS, 0 * points).from_nose(), corpus.labels
    )
    turn, placed = to_rotation(np.array([0, pitch, 0])).T, human_landmarks(corpus)
    offsets = drawn_offsets(mean @ turn, np.array([*placed.values()]), corpus.rotations[[*placed]])
    parts = {
        "mean": points @ turn,
        "components": moving[0] @ turn,
        "expressions": moving[1] @ turn,
        "drawn_offsets": midpoints(offsets, PAIRS),
    }
    out.mkdir(parents=True, exist_ok=True)
    single = {name: part.astype(np.float32) for name, part in parts.items()}
    np.savez(out / "shape.npz", pairs=np.array(PAIRS), allow_pickle=False, **single)
    print(f"Wrote {out / 'shape.npz'}, pitched by {pitch:.1f}°")


if __name__ == "__main__":
    run(build_shape_model)
