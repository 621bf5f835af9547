"""The panels of one face under the net and pso methods: its points, and the head's axes."""

import numpy as np
from PIL import Image, ImageDraw

from indexer.arrays import Floats
from indexer.drawing.style import AMBER, BLUE, GREEN, PANEL, PINK, TEXT, Colour, Panels
from indexer.faces.view import View
from indexer.media.photo import Photo
from indexer.methods.reading import Reading
from indexer.pose.convention import angle_between, to_rotation
from indexer.records import Face
from indexer.shape_fit.landmarks import COUNT, STROKES

FINE = 3  # panels are drawn this many times larger and then shrunk, for smooth lines
SIDE = FINE * PANEL
POINT_COLOURS = (BLUE, BLUE, AMBER, GREEN, GREEN, PINK)
UNSURE = 0.03  # a landmark whose standard error is over this share of the box is drawn in amber


def net_panels(photo: Photo, reading: Reading) -> Panels:
    face = reading.face
    box = np.array([face.x, face.y, face.w, face.h]) / np.tile(photo.scale, 2)
    view = View.of_box(box, 0.7 * SIDE, SIDE)
    crop, panels = view.cut(photo.rgb), {}

    def panel(title: str) -> ImageDraw.ImageDraw:
        panels[title] = Image.fromarray(crop.copy())
        return ImageDraw.Draw(panels[title])

    def in_view(points_xy: Floats) -> Floats:
        return view.from_photo(points_xy / photo.scale)

    six = in_view(np.array(face.points))
    if stages := reading.refinement:
        pen = panel("Points: amber is unsure")
        for point, error in zip(in_view(stages.landmarks_xy), stages.errors, strict=True):
            unsure = error > UNSURE * max(face.w, face.h)
            pen.circle(tuple(point), 2 * FINE, AMBER if unsure else GREEN, "black")
        _draw_shape(panel(f"Fitted shape: {face.residual:.1f} px off"), in_view(stages.fitted_xy))
        moved = angle_between(_rotation(stages.before), _rotation(face))
        pen = panel(f"Axes: {moved:.1f}° from the white")
        _draw_axes(pen, six[2], face, (PINK, GREEN, BLUE), 3 * FINE)
        _draw_axes(pen, six[2], stages.before, (TEXT,) * 3, FINE)
    else:
        pen = panel("Points")
        for point, colour in zip(six, POINT_COLOURS, strict=True):
            pen.circle(tuple(point), 4 * FINE, colour, "black", FINE)
        _draw_axes(panel("Axes: blue is forward"), six[2], face, (PINK, GREEN, BLUE), 3 * FINE)
    return {title: image.reduce(FINE) for title, image in panels.items()}


def _rotation(face: Face) -> Floats:
    return to_rotation(np.array([face.yaw, face.pitch, face.roll]))


def _draw_shape(pen: ImageDraw.ImageDraw, points_xy: Floats) -> None:
    """As lines if it has all the landmarks, and as dots if it is a Basel model, which has few."""
    for stroke in STROKES if len(points_xy) == COUNT else []:
        pen.line(points_xy[stroke].ravel().tolist(), BLUE, FINE + 1, "curve")
    for point in points_xy:
        pen.circle(tuple(point), FINE + 1, "white")


def _draw_axes(
    pen: ImageDraw.ImageDraw, nose_xy: Floats, face: Face, colours: tuple[Colour, ...], width: int
) -> None:
    right, down, back = _rotation(face).T
    for axis, colour in zip((right, -down, -back), colours, strict=True):
        tip = nose_xy + 0.38 * SIDE * axis[:2]
        pen.line([*nose_xy, *tip], colour, width)
        pen.circle(tuple(tip), width, colour)
