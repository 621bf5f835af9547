"""Lays out the photo with its boxes, and a block of panels for each face."""

from PIL import Image, ImageDraw, ImageFont

from indexer.drawing.net_panels import net_panels
from indexer.drawing.style import AMBER, BACKGROUND, FAINT, GREEN, PANEL, TEXT
from indexer.drawing.triangle_panels import triangle_panels
from indexer.media.photo import Photo
from indexer.methods.reading import Reading
from indexer.records import Face

GAP, LINE = 12, 26
COLUMNS = 3  # of panels in a block
WIDTH = 6 * (PANEL + GAP) + 2 * GAP  # of a picture of several faces
MAX_BLOCKS = 12  # of a crowd, only the largest faces get panels


def caption(reading: Reading) -> str:
    if reading.refusal:
        return f"no angle ({reading.refusal})"
    face = reading.face
    angles = {"yaw": face.yaw, "pitch": face.pitch, "roll": face.roll}
    text = ", ".join(f"{name} {angle:+.1f}°" for name, angle in angles.items() if angle is not None)
    return text if face.uncertainty is None else f"{text}, ±{face.uncertainty:.1f}°"


def qualities(face: Face) -> str:
    values = {"quality": face.quality, "sharpness": face.sharpness, "occlusion": face.occlusion}
    eyes = "eyes not made out" if face.eyes_open is None else f"eyes open {face.eyes_open:.2f}"
    return ", ".join([*(f"{name} {value:.2f}" for name, value in values.items()), eyes])


def draw_picture(photo: Photo, readings: list[Reading]) -> Image.Image:
    """One face's panels go beside the photo; several faces' go under it."""
    shown = [n for n, reading in enumerate(readings) if reading.search or reading.face.points]
    largest = sorted(shown, key=lambda n: -readings[n].face.h)[:MAX_BLOCKS]
    blocks = [_block(photo, n + 1, readings[n]) for n in sorted(largest)]
    beside = len(blocks) == 1
    overview = _overview(photo, readings, (640, 426) if beside else (WIDTH - 2 * GAP, 760))
    left, top = (
        (overview.width + 2 * GAP, GAP) if beside else (GAP, overview.height + LINE + 2 * GAP)
    )
    places, right, bottom = [], overview.width + 2 * GAP, overview.height + LINE + 2 * GAP
    for n, block in enumerate(blocks):
        row, column = divmod(n, WIDTH // block.width)
        x, y = left + column * block.width, top + row * block.height
        places.append((x, y))
        right, bottom = max(right, x + block.width), max(bottom, y + block.height)
    picture = Image.new("RGB", (right, bottom), BACKGROUND)
    title = f"Faces found: {len(readings)}"
    if len(blocks) < len(shown):
        title += f". The {len(blocks)} largest are drawn below."
    ImageDraw.Draw(picture).text((GAP, GAP), title, TEXT, ImageFont.load_default(16))
    picture.paste(overview, (GAP, GAP + LINE))
    for block, place in zip(blocks, places, strict=True):
        picture.paste(block, place)
    return picture


def _overview(photo: Photo, readings: list[Reading], room: tuple[int, int]) -> Image.Image:
    fit = min(room[0] / photo.width, room[1] / photo.height)
    size = max(round(photo.width * fit), 1), max(round(photo.height * fit), 1)
    image = Image.fromarray(photo.rgb).resize(size, Image.Resampling.LANCZOS)
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(14)
    for number, reading in enumerate(readings, 1):
        face = reading.face
        left, top = face.x * fit, face.y * fit
        colour = AMBER if reading.refusal else GREEN
        pen.rectangle((left, top, left + face.w * fit, top + face.h * fit), outline=colour, width=2)
        label = f"{number}: {reading.refusal or f'yaw {face.yaw:+z.0f}°'}"
        if font.getlength(label) > 1.6 * face.w * fit:  # it would cover the next face's
            label = str(number)
        corner = left, max(top - 18, 0)
        pen.rectangle((corner, (left + font.getlength(label) + 6, corner[1] + 18)), colour)
        pen.text((left + 3, corner[1] + 1), label, BACKGROUND, font)
    return image


def _block(photo: Photo, number: int, reading: Reading) -> Image.Image:
    panels = triangle_panels(reading.search) if reading.search else net_panels(photo, reading)
    columns, rows = min(len(panels), COLUMNS), -(-len(panels) // COLUMNS)
    size = columns * (PANEL + GAP), 2 * LINE + rows * (PANEL + LINE) + GAP
    block = Image.new("RGB", size, BACKGROUND)
    pen = ImageDraw.Draw(block)
    pen.text((0, 0), f"Face {number}: {caption(reading)}", TEXT, ImageFont.load_default(16))
    pen.text((0, LINE), qualities(reading.face), FAINT, ImageFont.load_default(14))
    for n, (title, panel) in enumerate(panels.items()):
        left, top = n % COLUMNS * (PANEL + GAP), 2 * LINE + n // COLUMNS * (PANEL + LINE)
        block.paste(panel, (left, top))
        pen.text((left, top + PANEL + 3), title, FAINT, ImageFont.load_default(14))
    return block
