"""Arithmetic on (n, 4) arrays of boxes: left, top, width, height."""

import numpy as np

from indexer.arrays import Floats

SAME_FACE_SHARE = 0.5  # two boxes are one face when they share this much of the smaller
AT_ONCE = 256  # boxes that are compared with all the others; it bounds the memory of a crowd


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


def turned(boxes_xywh: Floats, clockwise: Floats) -> Floats:
    """The boxes of the same faces, once each is turned by so many degrees about the origin.

    A face is an oval, so its box stays tight.
    """
    radians = np.radians(clockwise)[..., None]
    cos, sin, centre, size = (
        np.cos(radians),
        np.sin(radians),
        centres(boxes_xywh),
        boxes_xywh[..., 2:],
    )
    moved = cos * centre + sin * centre[..., ::-1] * (-1, 1)
    return around(moved, np.hypot(cos * size, sin * size[..., ::-1]))


def distinct(boxes_xywh: Floats, min_area_share: float = 0) -> list[int]:
    """The rows, in order, less each that shows the same face as an earlier one.

    An earlier box that has less than `min_area_share` of a later one's area does not displace it.
    """
    kept, own_areas = np.zeros(len(boxes_xywh), bool), areas(boxes_xywh)
    for start in range(0, len(kept), AT_ONCE):
        some = slice(start, start + AT_ONCE)
        shared = shared_areas(boxes_xywh[some], boxes_xywh)
        smaller = np.minimum(own_areas[some, None], own_areas)
        large_enough = own_areas >= min_area_share * own_areas[some, None]
        for n, same in enumerate((shared >= SAME_FACE_SHARE * smaller) & large_enough):
            kept[start + n] = not np.count_nonzero(same & kept)
    return np.flatnonzero(kept).tolist()
