"""One panel for each stage of the triangle method, on one face."""

import cv2
import numpy as np
from PIL import Image, ImageDraw

from indexer.arrays import Floats, Pixels
from indexer.drawing.style import BLUE, GREEN, PANEL, PINK, Panels
from indexer.methods.triangle.features import Candidates
from indexer.methods.triangle.portrait import SIDE
from indexer.methods.triangle.search import Search

ZOOM = PANEL / SIDE


def triangle_panels(search: Search) -> Panels:
    candidates, triangle = _panel(search.stretched // 3 * 2), _panel(search.rgb)
    for found, colour in ((search.eyes, BLUE), (search.mouths, PINK)):
        for point, weight in zip(found.points_xy, found.weights, strict=True):
            radius = 3 + 9 * weight
            ImageDraw.Draw(candidates).circle(tuple(point * ZOOM), radius, outline=colour, width=2)
    if search.triangle_xy is not None:
        _draw_triangle(ImageDraw.Draw(triangle), search.triangle_xy * ZOOM)
    return {
        "1. Skin mask": _skin(search),
        "2. Contrast stretch": _panel(search.stretched),
        "3. Eye map": _heat(search.stretched, search.eyes, BLUE),
        "4. Mouth map": _heat(search.stretched, search.mouths, PINK),
        "5. Candidates": candidates,
        "6. Triangle": triangle,
    }


def _panel(pixels: Pixels) -> Image.Image:
    image = Image.fromarray(pixels.astype(np.uint8)).convert("RGB")
    return image.resize((PANEL, PANEL), Image.Resampling.BICUBIC)


def _skin(search: Search) -> Image.Image:
    """Skin in its own colour and the rest dark, with the searched region outlined."""
    panel = _panel(np.where(search.mask.skin[..., None], search.rgb, search.rgb // 6))
    region = search.mask.region.astype(np.uint8)
    for outline in cv2.findContours(region, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        corners = (cv2.approxPolyDP(outline, 0.8, closed=True).ravel() + 0.5) * ZOOM
        ImageDraw.Draw(panel).polygon(corners.tolist(), outline=GREEN, width=2)
    return panel


def _heat(grey: Pixels, found: Candidates, colour: tuple[int, int, int]) -> Image.Image:
    strength = np.sqrt(found.smoothed.clip(0, 1))[..., None]  # the root shows faint responses too
    return _panel(grey[..., None] * 0.3 * (1 - strength) + strength * colour)


def _draw_triangle(pen: ImageDraw.ImageDraw, corners_xy: Floats) -> None:
    pen.line(corners_xy[[0, 1, 2, 0]].ravel().tolist(), fill=GREEN, width=2)
    for corner, colour in zip(corners_xy, (BLUE, BLUE, PINK), strict=True):
        pen.circle(tuple(corner), 4, fill=colour)
