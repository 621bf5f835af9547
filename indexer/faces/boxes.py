"""Arithmetic on (n, 4) arrays of boxes: left, top, width, height."""

import numpy as np

from indexer.arrays import Floats


def centres(boxes_xywh: Floats) -> Floats:
    return boxes_xywh[..., :2] + boxes_xywh[..., 2:] / 2


def sides(boxes_xywh: Floats) -> Floats:
    """The size of each box: its longer side."""
    return np.maximum(boxes_xywh[..., 2], boxes_xywh[..., 3])


def around(centres_xy: Floats, sizes_wh: Floats) -> Floats:
    return np.concatenate([centres_xy - sizes_wh / 2, sizes_wh], axis=-1)


def bounding(points_xy: Floats) -> Floats:
    """The (4,) box around (n, 2) points."""
    return np.concatenate([points_xy.min(axis=0), np.ptp(points_xy, axis=0)])


def clip(boxes_xywh: Floats, width: float, height: float) -> Floats:
    """The part of each box that lies inside a photo."""
    corners = boxes_xywh.astype(float)
    corners[:, 2:] += corners[:, :2]
    inside = np.minimum(np.maximum(corners, 0), (width, height, width, height))
    inside[:, 2:] -= inside[:, :2]
    return inside


def areas(boxes_xywh: Floats) -> Floats:
    return boxes_xywh[:, 2] * boxes_xywh[:, 3]


def shared_areas(a_xywh: Floats, b_xywh: Floats) -> Floats:
    """The (n, m) areas that each of n boxes has in common with each of m."""
    a, b = a_xywh[:, None], b_xywh[None]
    start = np.maximum(a[..., :2], b[..., :2])
    end = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    return np.maximum(end - start, 0).prod(axis=-1)


def iou(a_xywh: Floats, b_xywh: Floats) -> Floats:
    """The (n, m) intersections over unions."""
    shared = shared_areas(a_xywh, b_xywh)
    union = areas(a_xywh)[:, None] + areas(b_xywh) - shared
    return shared / np.maximum(union, 1e-9)
