"""Arithmetic on (n, 4) arrays of boxes: left, top, width, height."""

from collections.abc import Callable

import numpy as np

from indexer.arrays import Floats, Mask

SAME_FACE_SHARE = 0.5  # two boxes are one face when they share this much of the smaller
STRIP_HEIGHTS = 2  # the height of the strips of `_close_pairs`, in mean heights of a box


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


def clip(boxes_xywh: Floats, sizes_wh: Floats) -> Floats:
    """The part of each box that lies inside its photo. `sizes_wh` is (n, 2), or one for all."""
    start = boxes_xywh[:, :2].clip(0, sizes_wh)
    return np.hstack([start, (boxes_xywh[:, :2] + boxes_xywh[:, 2:]).clip(0, sizes_wh) - start])


def areas(boxes_xywh: Floats) -> Floats:
    return boxes_xywh[..., 2] * boxes_xywh[..., 3]


def shared_areas(a_xywh: Floats, b_xywh: Floats) -> Floats:
    """The area that each box has in common with the other array's. The two are broadcast."""
    start = np.maximum(a_xywh[..., :2], b_xywh[..., :2])
    end = np.minimum(a_xywh[..., :2] + a_xywh[..., 2:], b_xywh[..., :2] + b_xywh[..., 2:])
    sizes = np.maximum(end - start, 0)
    return sizes[..., 0] * sizes[..., 1]


def iou(a_xywh: Floats, b_xywh: Floats) -> Floats:
    """The (n, m) intersections over unions."""
    shared = shared_areas(a_xywh[:, None], b_xywh)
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


def same_face(shared: Floats, earlier: Floats, later: Floats) -> Mask:
    """For pairs of boxes, from the area that they share and their own two."""
    return shared >= SAME_FACE_SHARE * np.minimum(earlier, later)


def distinct(
    boxes_xywh: Floats, photos: Floats, same: Callable[[Floats, Floats, Floats], Mask] = same_face
) -> Mask:
    """Which boxes to keep: all but those that are the `same` as an earlier one in their photo."""
    kept = [True] * len(photos)
    if len(kept) > 1:
        earlier, later = _close_pairs(boxes_xywh, photos)
        a, b = boxes_xywh[earlier], boxes_xywh[later]
        twice = same(shared_areas(a, b), areas(a), areas(b))
        earlier, later = earlier[twice], later[twice]
        order = earlier.argsort()  # so that a box's own fate is known before it displaces another
        for first, second in zip(earlier[order].tolist(), later[order].tolist(), strict=True):
            if kept[first]:
                kept[second] = False
    return np.array(kept, bool)


def _close_pairs(boxes_xywh: Floats, photos: Floats) -> tuple[Floats, Floats]:
    """The two rows, the lower first, of each pair that overlaps and of some others.

    A crowd has too many pairs to try. So each photo is cut into level strips, and the strips are
    laid end to end. Along that line, a box can overlap only those that start before it ends.
    """
    lefts, tops, widths, heights = (boxes_xywh - (*boxes_xywh[:, :2].min(axis=0), 0, 0)).T
    strip_height = STRIP_HEIGHTS * heights.mean() + 1
    firsts, lasts = ((y // strip_height).astype(int) for y in (tops, tops + heights))
    rows, strips = _ranges(firsts, lasts + 1)
    strips += photos[rows] * (lasts.max() + 1)
    starts = strips * ((lefts + widths).max() + 1) + lefts[rows]
    order = starts.argsort()
    rows, starts = rows[order], starts[order]
    one, other = _ranges(
        np.arange(len(rows)) + 1, starts.searchsorted(starts + widths[rows], "right")
    )
    return np.minimum(rows[one], rows[other]), np.maximum(rows[one], rows[other])


def _ranges(starts: Floats, stops: Floats) -> tuple[Floats, Floats]:
    """The numbers of all these ranges in one array, after an array of which range each is from."""
    counts = stops - starts
    owners = np.arange(len(counts)).repeat(counts)
    return owners, np.arange(len(owners)) + (stops - counts.cumsum())[owners]
