"""The levelled, stretched square of one face, over which the eye and mouth nets slide."""

import math

import cv2
import numpy as np

from indexer.arrays import Floats, Pixels
from indexer.faces.view import View
from indexer.methods.triangle.formula import eye_line_roll

SIDE = 80
# The box's longer side, in the portrait's pixels. It puts the eyes 26 px apart, so that a patch
# holds its feature and a rim of what is around it.
FACE = 76
# Medians on HELEN and AFW: the root of eye distance times mouth depth, in box sides; and how far
# the box's centre lies from the eyes toward the mouth.
TRIANGLE_SIZE, CENTRE_DEPTH = 0.352, 0.27
CORE = np.s_[20:70, 18:62]  # brows to chin and cheek to cheek: face, with no background
CLIPPED = 0.02  # the share of the core that the stretch turns black, and the share turned white
MIN_RANGE = 24  # grey levels; stretching fewer would only magnify noise


def view_of_points(points_xy: Floats) -> View:
    """The view that a scan would typically take of a face with these (3, 2) eyes and mouth."""
    between = points_xy[:2].mean(axis=0)
    down = points_xy[2] - between
    size = math.sqrt(math.dist(points_xy[0], points_xy[1]) * math.hypot(*down))
    x, y = (between + CENTRE_DEPTH * down).tolist()
    return View(x, y, FACE * TRIANGLE_SIZE / size, SIDE, SIDE, eye_line_roll(points_xy[:2]))


def stretch(grey: Pixels, portrait: Pixels) -> Pixels:
    """`grey`, with its levels stretched so that the portrait's core spans black to white."""
    levels = np.sort(portrait[CORE], axis=None, kind="stable")
    cut = int(CLIPPED * len(levels))
    low, high = int(levels[cut]), int(levels[-1 - cut])
    gain = 255 / max(high - low, MIN_RANGE)
    return cv2.addWeighted(grey, gain, grey, 0, -low * gain)
