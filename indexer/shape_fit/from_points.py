"""A head's angles from five landmarks that were found elsewhere."""

from functools import lru_cache
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from indexer.arrays import Floats, Mask
from indexer.errors import UsageError
from indexer.model_file import ModelFile
from indexer.pose.convention import to_angles
from indexer.records import Pose, StrPath
from indexer.shape_fit.fit import Fitter
from indexer.shape_fit.model_files import read_shape_model
from indexer.shape_fit.shape import DEFAULT_COMPONENTS
from indexer.shipped import shipped

# A landmark's standard error, as a share of the face's size: about a millimetre. Less lets the
# shape bend to fit the noise; more holds it to the mean face.
NOISE = 0.02
ORDER = "right eye, left eye, nose tip, right mouth corner, left mouth corner"


def pose_from_points(
    points: ArrayLike, *, shape_model: StrPath | None = None, components: int = DEFAULT_COMPONENTS
) -> Pose:
    """The pose of one face, from a (5, 2) array of pixels, with x right and y down.

    The points are the subject's right eye, left eye, nose tip, right and left mouth corner.
    """
    given = _array(points)
    if given.shape != (5, 2):
        batch = " For many faces, call poses_from_points." if given.shape[1:] == (5, 2) else ""
        raise UsageError(f"The points need shape (5, 2), not {given.shape}: {ORDER}.{batch}")
    return poses_from_points(given[None], shape_model=shape_model, components=components)[0]


def poses_from_points(
    points: ArrayLike, *, shape_model: StrPath | None = None, components: int = DEFAULT_COMPONENTS
) -> list[Pose]:
    """The same for an (n, 5, 2) array: several times faster a face, with the same results."""
    given = _array(points)
    if given.shape[1:] != (5, 2) and given.shape != (0,):
        raise UsageError(f"The points need shape (n, 5, 2), not {given.shape}: {ORDER}.")
    file = ModelFile.at(shipped("models") / "shape.npz" if shape_model is None else shape_model)
    if not isinstance(components, Integral):
        raise UsageError(f"The components must be a whole number, not {components!r}.")
    fitter = _fitter(file, components)
    if not len(given):
        return []
    _check(given)
    fits = fitter.fit(given, NOISE)
    return [Pose(*row) for row in np.c_[to_angles(fits.rotations), fits.residuals].tolist()]


@lru_cache(maxsize=4)
def _fitter(file: ModelFile, components: int) -> Fitter:
    model = read_shape_model(file.path)
    if not 0 <= components <= len(model.components):
        raise UsageError(f"The components must be 0 to {len(model.components)}, not {components}.")
    return Fitter(model.cut(components))


def _array(points: ArrayLike) -> Floats:
    try:
        return np.asarray(points, float)
    except (TypeError, ValueError) as error:
        raise UsageError(f"The points must be an array of numbers: {error}") from error


def _check(points_xy: Floats) -> None:
    _refuse(~(abs(points_xy).max(axis=(1, 2)) < 1e12), "must be finite, and not NaN")
    first, second = np.triu_indices(5, 1)
    gaps = np.linalg.norm(points_xy[:, first] - points_xy[:, second], axis=2)
    widest = gaps.max(axis=1, keepdims=True)
    coincide = gaps <= 1e-6 * widest
    # In full profile, one eye hides the other, and so do the mouth's corners.
    twins = [0, -1]
    coincide[:, twins] &= (gaps[:, twins] > widest / 4).any(axis=1, keepdims=True)
    _refuse(coincide.any(axis=1), "must be five places, but some coincide")
    length, breadth = np.linalg.svd(points_xy - points_xy[:, :1], compute_uv=False).T
    _refuse(breadth <= 1e-6 * length, "lie on one line, as no face's do")


def _refuse(wrong: Mask, fault: str) -> None:
    if wrong.any():
        which = f" of face {wrong.argmax()}" if len(wrong) > 1 else ""
        raise UsageError(f"The points{which} {fault}.")
