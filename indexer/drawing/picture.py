"""Lays out the photo with its boxes, and beside it the stages of its faces."""

from PIL import Image, ImageDraw, ImageFont

from indexer.drawing.stages import PANEL, TITLES, TRIANGLE_COLOUR, stage_panels
from indexer.photos.decode import Photo
from indexer.scanning.analysis import Reading

GAP, LINE = 12, 26
COLUMNS = 3
BLOCK_WIDTH = COLUMNS * (PANEL + GAP)
BLOCK_HEIGHT = LINE + len(TITLES) // COLUMNS * (PANEL + LINE) + GAP
MOST_BLOCKS = 12  # of a crowd, only the largest faces get their stages drawn
BACKGROUND, TEXT, FAINT, NO_ANGLE = (24, 26, 32), (240, 240, 245), (165, 170, 182), (255, 190, 70)


def caption(reading: Reading) -> str:
    face = reading.face
    if reading.refusal:
        return f"no angle ({reading.refusal})"
    return f"yaw {face.yaw:+.1f}°, roll {face.roll:+.1f}°"


def draw_picture(photo: Photo, readings: list[Reading]) -> Image.Image:
    """One face's stages go beside the photo; several faces' go under it, two to a row."""
    searched = [(n, reading) for n, reading in enumerate(readings, 1) if reading.search]
    largest = sorted(searched, key=lambda item: -item[1].face.h)[:MOST_BLOCKS]
    blocks = [_block(*item) for item in searched if any(item is other for other in largest)]
    beside = len(blocks) == 1
    room = (BLOCK_WIDTH, BLOCK_HEIGHT - LINE - GAP) if beside else (2 * BLOCK_WIDTH, 800)
    overview = _overview(photo, readings, room)
    places = [
        (overview.width + 2 * GAP, GAP)
        if beside
        else (
            GAP + n % 2 * (BLOCK_WIDTH + GAP),
            LINE + overview.height + 2 * GAP + n // 2 * BLOCK_HEIGHT,
        )
        for n in range(len(blocks))
    ]
    width = max([overview.width + 2 * GAP] + [x + BLOCK_WIDTH for x, _ in places])
    height = max([overview.height + LINE + 2 * GAP] + [y + BLOCK_HEIGHT for _, y in places])
    picture = Image.new("RGB", (width, height), BACKGROUND)
    title = f"Faces found: {len(readings)}"
    if len(blocks) < len(searched):
        title += f". The stages of the {len(blocks)} largest are drawn."
    ImageDraw.Draw(picture).text((GAP, GAP), title, TEXT, ImageFont.load_default(17))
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
        colour = NO_ANGLE if reading.refusal else TRIANGLE_COLOUR
        pen.rectangle((left, top, left + face.w * fit, top + face.h * fit), outline=colour, width=2)
        label = f"{number}: {reading.refusal or format(face.yaw, '+.0f') + '°'}"
        if font.getlength(label) > 1.6 * face.w * fit:  # it would cover the next face's
            label = str(number)
        pen.text((left, max(top - 18, 0)), label, colour, font, stroke_width=2, stroke_fill="black")
    return image


def _block(number: int, reading: Reading) -> Image.Image:
    assert reading.search is not None
    block = Image.new("RGB", (BLOCK_WIDTH, BLOCK_HEIGHT), BACKGROUND)
    pen = ImageDraw.Draw(block)
    pen.text((0, 0), f"Face {number}: {caption(reading)}", TEXT, ImageFont.load_default(17))
    for n, (title, panel) in enumerate(zip(TITLES, stage_panels(reading.search), strict=True)):
        left, top = n % COLUMNS * (PANEL + GAP), LINE + n // COLUMNS * (PANEL + LINE)
        block.paste(panel, (left, top))
        pen.text((left, top + PANEL + 3), f"{n + 1}. {title}", FAINT, ImageFont.load_default(14))
    return block
