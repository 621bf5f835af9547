"""The picture's sizes and colours."""

from typing import TypeAlias

from PIL import Image

PANEL = 200  # a panel's side
Panels: TypeAlias = dict[str, Image.Image]  # by title
Colour: TypeAlias = tuple[int, int, int]

BACKGROUND, TEXT, FAINT = (24, 26, 32), (240, 240, 245), (165, 170, 182)
BLUE, PINK, GREEN, AMBER = (70, 210, 255), (255, 110, 150), (120, 240, 130), (255, 190, 70)
