"""Command: compute `shape.npz`, the morphable shape, from ICT-FaceKit's 68 landmarks."""

import numpy as np

from indexer.arrays import Floats
from indexer.evaluation.landmarks import FIFTEEN
from indexer.pose.convention import to_angles, to_rotation
from indexer.shape_fit.fit import Fitter
from indexer.shape_fit.from_points import NOISE
from indexer.shape_fit.model_files import Y_UP
from indexer.shape_fit.shape import DEFAULT_COMPONENTS, ShapeModel
from training.command import WORK, Data, Out, Work, run
from training.data.faces import FACES_FILE, FaceLabels

METRES = 0.01  # ICT's unit


def principal_components(modes: Floats) -> Floats:
    """From (n, 68, 3) modes with N(0, 1) weights, to as many components, the largest first.

    ICT's own order is that of the whole head. The covariance is known, so no faces are drawn.
    """
    centred = (modes - modes.mean(axis=1, keepdims=True)).reshape(len(modes), -1)
    _, deviations, axes = np.linalg.svd(centred, full_matrices=False)
    return (deviations[:, None] * axes).reshape(modes.shape)


def tilt(model: ShapeModel, labels: FaceLabels) -> float:
    """The pitch that `model` must be given, so that its fits agree with the teacher's poses."""
    placed = (labels.trust[:, :5] > 0).all(axis=1) & np.isfinite(labels.angles[:, 0])
    fits = Fitter(model.cut(DEFAULT_COMPONENTS)).fit(labels.points_xy[placed, :5], NOISE)
    gaps = to_rotation(labels.angles[placed]).swapaxes(1, 2) @ fits.rotations
    return float(np.median(to_angles(gaps)[:, 1]))


def build_shape_model(data: Data, out: Out, work: Work = WORK) -> None:
    """PCA, then one rotation to the index's level. Nothing in it is random."""
    with np.load(data / "ict-facekit" / "landmarks68.npz") as ict:
        mean, modes = (ict[name] * Y_UP * METRES for name in ("mean", "identity"))
    components = principal_components(modes)[:, FIFTEEN].mean(axis=2)
    model = ShapeModel.of(mean[FIFTEEN].mean(axis=1), components)
    pitch = tilt(model, FaceLabels(**np.load(work / FACES_FILE)))
    turn = to_rotation(np.array([0, pitch, 0])).T
    out.mkdir(parents=True, exist_ok=True)
    mean, components = (np.float32(part @ turn) for part in (model.mean, model.components))
    np.savez(out / "shape.npz", mean=mean, components=components)
    print(f"Wrote {out / 'shape.npz'}, pitched by {pitch:.1f}°")


if __name__ == "__main__":
    run(build_shape_model)
