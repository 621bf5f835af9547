"""One panel for each stage of the triangle method, on one face."""

import cv2
import numpy as np
from PIL import Image, ImageDraw

from indexer.arrays import Floats, Pixels
from indexer.faces.features import Candidates
from indexer.faces.portrait import SIDE
from indexer.faces.triangle_search import Search

PANEL = 200
ZOOM = PANEL / SIDE
EYE_COLOUR, MOUTH_COLOUR, TRIANGLE_COLOUR = (70, 210, 255), (255, 110, 150), (120, 240, 130)
TITLES = ("Skin mask", "Contrast stretch", "Eye map", "Mouth map", "Candidates", "Triangle")


def stage_panels(search: Search) -> list[Image.Image]:
    """In the order of `TITLES`."""
    candidates, triangle = _panel(search.stretched // 3 * 2), _panel(search.rgb)
    for found, colour in ((search.eyes, EYE_COLOUR), (search.mouths, MOUTH_COLOUR)):
        for point, weight in zip(found.points_xy, found.weights, strict=True):
            radius = 3 + 9 * weight
            ImageDraw.Draw(candidates).circle(tuple(point * ZOOM), radius, outline=colour, width=2)
    if search.triangle_xy is not None:
        _draw_triangle(ImageDraw.Draw(triangle), search.triangle_xy * ZOOM)
    return [
        _skin(search),
        _panel(search.stretched),
        _heat(search.stretched, search.eyes, EYE_COLOUR),
        _heat(search.stretched, search.mouths, MOUTH_COLOUR),
        candidates,
        triangle,
    ]


def _panel(pixels: Pixels) -> Image.Image:
    image = Image.fromarray(pixels.astype(np.uint8)).convert("RGB")
    return image.resize((PANEL, PANEL), Image.Resampling.BICUBIC)


def _skin(search: Search) -> Image.Image:
    """Skin in its own colour and the rest dark, with the searched region outlined."""
    panel = _panel(np.where(search.mask.skin[..., None], search.rgb, search.rgb // 6))
    region = search.mask.region.astype(np.uint8)
    for outline in cv2.findContours(region, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        corners = (cv2.approxPolyDP(outline, 0.8, closed=True).ravel() + 0.5) * ZOOM
        ImageDraw.Draw(panel).polygon(corners.tolist(), outline=TRIANGLE_COLOUR, width=2)
    return panel


def _heat(grey: Pixels, found: Candidates, colour: tuple[int, int, int]) -> Image.Image:
    strength = np.sqrt(found.smoothed.clip(0, 1))[..., None]  # the root shows faint responses too
    return _panel(grey[..., None] * 0.3 * (1 - strength) + strength * colour)


def _draw_triangle(pen: ImageDraw.ImageDraw, corners_xy: Floats) -> None:
    pen.line(corners_xy[[0, 1, 2, 0]].ravel().tolist(), fill=TRIANGLE_COLOUR, width=2)
    for corner, colour in zip(corners_xy, (EYE_COLOUR, EYE_COLOUR, MOUTH_COLOUR), strict=True):
        pen.circle(tuple(corner), 4, fill=colour)
