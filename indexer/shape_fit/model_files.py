"""Reads a shape model: ours, or a Basel Face Model."""

import json
from collections.abc import Container, Iterable
from pathlib import Path

import numpy as np

from indexer.arrays import Floats
from indexer.errors import IndexerError, MissingExtraError, UsageError
from indexer.shape_fit.landmarks import COUNT, FIVE
from indexer.shape_fit.shape import ShapeModel

Y_UP = np.array([1, -1, -1])  # from the axes of ICT and Basel: x right, y up, z toward the viewer
# The 2009 mesh's vertex at each of the 68 landmarks for which one is known.
VERTICES_2009 = {36: 2088, 39: 5959, 42: 10603, 45: 14472, 30: 8319, 48: 5006, 54: 11714}
# The later files' names for the same landmarks; and for the eyes' centres, by their two corners.
NAMES_2017 = {
    (36, 36): "right.eye.corner_outer",
    (39, 39): "right.eye.corner_inner",
    (42, 42): "left.eye.corner_inner",
    (45, 45): "left.eye.corner_outer",
    (30, 30): "center.nose.tip",
    (48, 48): "right.lips.corner",
    (54, 54): "left.lips.corner",
    (36, 39): "right.eye.pupil.center",
    (42, 45): "left.eye.pupil.center",
}


def read_shape_model(file: Path) -> ShapeModel:
    readers = {".npz": _ours, ".mat": _basel_2009, ".h5": _basel_2017}
    if file.suffix.lower() not in readers:
        raise UsageError(
            f"{file} is not a shape model. Give the Basel Face Model's .mat of 2009, or its .h5 "
            "of 2017 or 2019."
        )
    try:
        model = readers[file.suffix.lower()](file).from_nose()
        _check(model)
    except IndexerError:
        raise
    except Exception as error:  # the readers raise every kind of error on a wrong file
        raise UsageError(f"{file} is not a usable shape model: {error}") from error
    return model


def _ours(file: Path) -> ShapeModel:
    with np.lib.npyio.NpzFile(file.open("rb"), own_fid=True) as stored:
        names = ("mean", "components", "expressions", "drawn_offsets")
        _require(stored, (*names, "pairs"))
        pairs = [(a, b) for a, b in stored["pairs"].tolist()]
        return ShapeModel(pairs=pairs, **{name: stored[name].astype(float) for name in names})


def _basel_2009(file: Path) -> ShapeModel:
    from scipy.io import loadmat

    names = ("shapeMU", "shapePC", "shapeEV")
    stored = loadmat(file, variable_names=names)
    _require(stored, names)
    mean, basis, deviations = (stored[name] for name in names)
    if mean.size != 160_470:
        raise ValueError(f"its shapeMU has {mean.size} numbers, and the 2009 model's has 160470")
    vertices = {(n, n): vertex for n, vertex in VERTICES_2009.items()}
    return _at_vertices(mean, basis, deviations, vertices, metres=1e-6)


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
    vertices = {
        pair: int(np.linalg.norm(mean.reshape(-1, 3) - places[name], axis=1).argmin())
        for pair, name in NAMES_2017.items()
        if name in places
    }
    return _at_vertices(mean, basis, np.sqrt(variances), vertices, metres=1e-3)


def _at_vertices(
    mean: Floats,
    basis: Floats,
    deviations: Floats,
    vertices: dict[tuple[int, int], int],
    metres: float,
) -> ShapeModel:
    """From a whole mesh, with x, y and z interleaved, and a column of `basis` a component.

    `vertices` has the vertex that lies midway between each of some pairs of the 68 landmarks.
    """
    if basis.shape != (mean.size, deviations.size):
        raise ValueError(f"its basis is {basis.shape}, and not {(mean.size, deviations.size)}")
    pairs, ends = FIVE + [pair for pair in vertices if pair not in FIVE], []
    for a, b in pairs:
        known = [(a, b)] * 2 if (a, b) in vertices else [(a, a), (b, b)]
        if not vertices.keys() >= set(known):
            raise ValueError(f"its landmarks lack {NAMES_2017[a, b]}")
        ends.append([vertices[pair] for pair in known])
    rows, scale = np.array(ends)[..., None] * 3 + np.arange(3), Y_UP * metres
    components = np.moveaxis(basis[rows].mean(axis=1) * deviations.ravel(), -1, 0) * scale
    points = mean.ravel()[rows].mean(axis=1) * scale
    return ShapeModel(points, components, components[:0], pairs, np.zeros_like(points))


def _require(stored: Container[str], names: Iterable[str]) -> None:
    if absent := [name for name in names if name not in stored]:
        raise ValueError(f"it lacks {', '.join(absent)}")


def _check(model: ShapeModel) -> None:
    """Another mesh, unit or axis would give wrong angles, and no sign of it."""
    if model.components.shape[1:] != model.mean.shape or model.mean.shape[1:] != (3,):
        raise ValueError("its mean must be (points, 3), and its components (components, points, 3)")
    if (
        len(model.pairs) != len(model.mean)
        or not 0 <= np.min(model.pairs) <= np.max(model.pairs) < COUNT
    ):
        raise ValueError(f"its pairs must name two of the {COUNT} landmarks for each point")
    if not np.isfinite(model.modes).all():
        raise ValueError("some of its numbers are not finite")
    eyes, mouth = model.mean[[0, 1]], model.mean[[3, 4]]
    if not (
        0.04 < eyes[1, 0] - eyes[0, 0] < 0.09
        and mouth[0, 0] < mouth[1, 0]
        and eyes[:, 1].max() < 0 < mouth[:, 1].min()
        and eyes[:, 2].min() > 0
    ):
        raise ValueError("its eyes, nose and mouth don't make an upright face of human size")
