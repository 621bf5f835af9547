"""Reads a shape model: ours, or a Basel Face Model."""

import json
from collections.abc import Container, Iterable
from pathlib import Path

import numpy as np

from indexer.arrays import Floats
from indexer.errors import IndexerError, MissingExtraError, UsageError
from indexer.shape_fit.shape import ShapeModel

Y_UP = np.array([1, -1, -1])  # from the axes of ICT and Basel: x right, y up, z toward the viewer
# For each of the five points, the two vertices of the 2009 mesh that it lies midway between.
VERTICES_2009 = [[2088, 5959], [10603, 14472], [8319, 8319], [5006, 5006], [11714, 11714]]
# For each, its names in the later files: the first choice, then any other.
EYE_NAMES = (("pupil.center", "pupil.center"), ("corner_inner", "corner_outer"))
NAMES_2017 = [
    *([[f"{side}.eye.{n}" for n in pair] for pair in EYE_NAMES] for side in ("right", "left")),
    *([[name, name]] for name in ("center.nose.tip", "right.lips.corner", "left.lips.corner")),
]


def read_shape_model(file: Path) -> ShapeModel:
    readers = {".npz": _ours, ".mat": _basel_2009, ".h5": _basel_2017}
    if file.suffix.lower() not in readers:
        raise UsageError(
            f"{file} is not a shape model. Give the Basel Face Model's .mat of 2009, or its .h5 "
            "of 2017 or 2019."
        )
    try:
        model = readers[file.suffix.lower()](file)
        _check(model)
    except IndexerError:
        raise
    except Exception as error:  # the readers raise every kind of error on a wrong file
        raise UsageError(f"{file} is not a usable shape model: {error}") from error
    return model


def _ours(file: Path) -> ShapeModel:
    with np.lib.npyio.NpzFile(file.open("rb"), own_fid=True) as stored:
        _require(stored, ("mean", "components"))
        return ShapeModel.of(stored["mean"].astype(float), stored["components"].astype(float))


def _basel_2009(file: Path) -> ShapeModel:
    from scipy.io import loadmat

    names = ("shapeMU", "shapePC", "shapeEV")
    stored = loadmat(file, variable_names=names)
    _require(stored, names)
    mean, basis, deviations = (stored[name] for name in names)
    if mean.size != 160_470:
        raise ValueError(f"its shapeMU has {mean.size} numbers, and the 2009 model's has 160470")
    return _at_vertices(mean, basis, deviations, VERTICES_2009, metres=1e-6)


def _basel_2017(file: Path) -> ShapeModel:
    try:
        import h5py
    except ImportError:
        raise MissingExtraError("Reading a .h5 shape model", "bfm") from None

    names = [f"shape/model/{part}" for part in ("mean", "pcaBasis", "pcaVariance")]
    names.append("metadata/landmarks/json")
    with h5py.File(file, "r") as stored:
        _require(stored, names)
        mean, basis, variances, text = (stored[name][()] for name in names)
    # The JSON is one string, or an array that holds one.
    places = {mark["id"]: mark["coordinates"] for mark in json.loads(np.ravel(text)[0])}
    vertices = []
    for choices in NAMES_2017:
        pair = next((pair for pair in choices if places.keys() >= set(pair)), None)
        if pair is None:
            raise ValueError(f"its landmarks lack {choices[0][0]}")
        gaps = (np.linalg.norm(mean.reshape(-1, 3) - places[name], axis=1) for name in pair)
        vertices.append([int(gap.argmin()) for gap in gaps])
    return _at_vertices(mean, basis, np.sqrt(variances), vertices, metres=1e-3)


def _at_vertices(
    mean: Floats, basis: Floats, deviations: Floats, vertices: list[list[int]], metres: float
) -> ShapeModel:
    """From a whole mesh, with x, y and z interleaved, and a column of `basis` a component."""
    if basis.shape != (mean.size, deviations.size):
        raise ValueError(f"its basis is {basis.shape}, and not {(mean.size, deviations.size)}")
    rows = np.array(vertices)[..., None] * 3 + np.arange(3)
    components = np.moveaxis(basis[rows].mean(axis=1) * deviations.ravel(), -1, 0)
    return ShapeModel.of(
        mean.ravel()[rows].mean(axis=1) * Y_UP * metres, components * Y_UP * metres
    )


def _require(stored: Container[str], names: Iterable[str]) -> None:
    if absent := [name for name in names if name not in stored]:
        raise ValueError(f"it lacks {', '.join(absent)}")


def _check(model: ShapeModel) -> None:
    """Another mesh, unit or axis would give wrong angles, and no sign of it."""
    if model.components.shape[1:] != model.mean.shape or model.mean.shape[1:] != (3,):
        raise ValueError("its mean must be (points, 3), and its components (components, points, 3)")
    if not np.isfinite(model.components).all():
        raise ValueError("some of its numbers are not finite")
    eyes, mouth = model.mean[[0, 1]], model.mean[[3, 4]]
    if not (
        0.04 < eyes[1, 0] - eyes[0, 0] < 0.09
        and mouth[0, 0] < mouth[1, 0]
        and eyes[:, 1].max() < 0 < mouth[:, 1].min()
        and eyes[:, 2].min() > 0
    ):
        raise ValueError("its eyes, nose and mouth don't make an upright face of human size")
