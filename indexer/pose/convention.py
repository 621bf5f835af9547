"""The index's angles, AFLW's, and those of the shape fit's camera.

With x right, y down and z away from the viewer, R = Ry(-yaw) · Rx(-pitch) · Rz(roll). Arrays of
angles are (..., 3): yaw, pitch and roll, in degrees. Rotations are (..., 3, 3).
"""

import numpy as np

from indexer.arrays import Floats

X, Y, Z = range(3)
# Where each of a face's six points goes in a mirror: the eyes swap, and so do the mouth's corners.
MIRRORED_POINTS = [1, 0, 2, 4, 3, 5]


def about(axis: int, degrees: Floats) -> Floats:
    """Rotations about one axis."""
    radians = np.radians(degrees)
    i, j = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.zeros((*np.shape(radians), 3, 3))
    matrix[..., axis, axis] = 1
    matrix[..., i, i] = matrix[..., j, j] = np.cos(radians)
    matrix[..., j, i] = np.sin(radians)
    matrix[..., i, j] = -np.sin(radians)
    return matrix


def to_rotation(angles: Floats) -> Floats:
    yaw, pitch, roll = np.moveaxis(angles, -1, 0)
    return about(Y, -yaw) @ about(X, -pitch) @ about(Z, roll)


def to_angles(rotation: Floats) -> Floats:
    yaw = -np.arctan2(rotation[..., 0, 2], rotation[..., 2, 2])
    pitch = np.arcsin(np.clip(rotation[..., 1, 2], -1, 1))
    roll = np.arctan2(rotation[..., 1, 0], rotation[..., 1, 1])
    return np.degrees(np.stack([yaw, pitch, roll], axis=-1))


def from_aflw(angles: Floats) -> Floats:
    """From AFLW's order, R = Rx(-pitch) · Ry(yaw) · Rz(roll), whose yaw is positive to the left."""
    yaw, pitch, roll = np.moveaxis(angles, -1, 0)
    return to_angles(about(X, -pitch) @ about(Y, yaw) @ about(Z, roll))


def to_aflw(angles: Floats) -> Floats:
    """To AFLW's order. It is singular in profile, so it serves only to compare with papers."""
    rotation = to_rotation(angles)
    yaw = np.arcsin(np.clip(rotation[..., 0, 2], -1, 1))
    pitch = np.arctan2(rotation[..., 1, 2], rotation[..., 2, 2])
    roll = np.arctan2(-rotation[..., 0, 1], rotation[..., 0, 0])
    return np.degrees(np.stack([yaw, pitch, roll], axis=-1))


def camera_rotation(angles: Floats) -> Floats:
    """From the fit's order, R = Rz(roll) · Rx(-pitch) · Ry(-yaw), with the index's signs."""
    yaw, pitch, roll = np.moveaxis(angles, -1, 0)
    return about(Z, roll) @ about(X, -pitch) @ about(Y, -yaw)


def camera_angles(rotation: Floats) -> Floats:
    """To the fit's order. At 90° of pitch, its yaw and its roll turn about the same axis."""
    # The inverse rotation is in the index's order, with every sign changed.
    return -to_angles(rotation.swapaxes(-1, -2))


def mirrored(rotation: Floats) -> Floats:
    """The same head's rotation, once its photo is flipped from left to right."""
    return rotation * np.array([[1, -1, -1], [-1, 1, 1], [-1, 1, 1]])


def twist_vector(rotation: Floats) -> Floats:
    """(..., 2): the twist's cosine and sine, shortened as the head turns away from the viewer."""
    cosine = rotation[..., 0, 0] + rotation[..., 1, 1]
    sine = rotation[..., 1, 0] - rotation[..., 0, 1]
    return np.stack([cosine, sine], axis=-1) / 2


def twist(rotation: Floats) -> Floats:
    """How far a head is turned clockwise in the image's plane, in degrees."""
    cosine, sine = np.moveaxis(twist_vector(rotation), -1, 0)
    return np.degrees(np.arctan2(sine, cosine))


def wrapped(degrees: Floats | float) -> Floats:
    """The same angles, from -180° up to 180°."""
    return np.asarray((degrees + 180) % 360 - 180)


def nearest_rotation(matrix: Floats) -> Floats:
    """The rotation nearest to a (..., 3, 3) matrix. For a sum of rotations, that is their mean."""
    u, _, vt = np.linalg.svd(matrix)
    u[..., 2] *= np.linalg.det(u @ vt)[..., None]
    return u @ vt


def angle_between(a: Floats, b: Floats) -> Floats:
    """The angle, in degrees, of the one turn that takes rotation `a` to rotation `b`."""
    cosine = ((a * b).sum(axis=(-2, -1)) - 1) / 2
    return np.degrees(np.arccos(np.clip(cosine, -1, 1)))
