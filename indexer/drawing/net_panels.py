"""The face net's panels for one face: its points, any fitted ones, and the head's axes."""

import numpy as np
from PIL import Image, ImageDraw

from indexer.drawing.style import AMBER, BLUE, GREEN, PANEL, PINK, Panels
from indexer.faces.view import View
from indexer.media.photo import Photo
from indexer.methods.reading import Reading
from indexer.pose.convention import to_rotation

FINE = 3  # panels are drawn this many times larger and then shrunk, for smooth lines
POINT_COLOURS = (BLUE, BLUE, AMBER, GREEN, GREEN, PINK)


def net_panels(photo: Photo, reading: Reading) -> Panels:
    face, side = reading.face, FINE * PANEL
    box = np.array([face.x, face.y, face.w, face.h]) / np.tile(photo.scale, 2)
    view = View.of_box(box, 0.7 * side, side)
    with_points, with_axes = (Image.fromarray(view.cut(photo.rgb)) for _ in range(2))
    points = view.from_photo(np.array(face.points) / photo.scale)
    for point, colour in zip(points, POINT_COLOURS, strict=True):
        ImageDraw.Draw(with_points).circle(tuple(point), 4 * FINE, colour, "black", FINE)
    title = "Points"
    if reading.fitted_xy is not None:
        title = f"Fit (rings): {face.residual:.1f} px off"
        for point in view.from_photo(reading.fitted_xy / photo.scale):
            for shade, radius, width in (("black", 8, 3), ("white", 7, 1)):
                ring = tuple(point), radius * FINE, None, shade, width * FINE
                ImageDraw.Draw(with_points).circle(*ring)
    right, down, back = to_rotation(np.array([face.yaw, face.pitch, face.roll])).T
    pen, nose = ImageDraw.Draw(with_axes), points[2]
    for axis, colour in ((right, PINK), (-down, GREEN), (-back, BLUE)):
        tip = nose + 0.38 * side * axis[:2]
        pen.line([*nose, *tip], colour, 3 * FINE)
        pen.circle(tuple(tip), 3 * FINE, colour)
    return {title: with_points.reduce(FINE), "Axes: blue is forward": with_axes.reduce(FINE)}
