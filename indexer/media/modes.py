"""Converts any of Pillow's colour modes and bit depths to plain 8-bit grey or RGB."""

import numpy as np
from PIL import Image
from PIL.ExifTags import Base as Tag

from indexer.arrays import Pixels

STRIP_PIXELS = 2**22  # a large photo is converted in strips, so that it is never held twice
USED_BITS = (8, 10, 12, 14, 16)  # what scanners and cameras put in a 16-bit file
WHITE_IS_ZERO = 0


def plain_pixels(image: Image.Image, factor: int, colour: bool) -> Pixels:
    """The loaded image, shrunk by a whole `factor`. What is transparent shows white."""
    if image.mode.startswith("I") or image.mode == "F":
        image = Image.fromarray(_eight_bit(image))
    rows = factor * max(STRIP_PIXELS // (image.width * factor), 1)
    # Some writers leave a fourth channel at zero, and don't mean it as alpha.
    unused_alpha = image.mode == "RGBA" and image.getbbox(alpha_only=True) is None
    see_through = image.has_transparency_data and not unused_alpha
    if rows >= image.height or (factor == 1 and image.mode == "L" and not see_through):
        return _strip(image, factor, colour, see_through)
    tops = range(0, image.height, rows)
    strips = (image.crop((0, top, image.width, min(top + rows, image.height))) for top in tops)
    return np.concatenate([_strip(strip, factor, colour, see_through) for strip in strips])


def _strip(image: Image.Image, factor: int, colour: bool, see_through: bool) -> Pixels:
    if see_through:
        rgba, image = image.convert("RGBA"), Image.new("RGB", image.size, "white")
        image.paste(rgba, mask=rgba)
    elif image.mode not in ("RGB", "L"):
        image = image.convert("RGB")
    if factor > 1:
        image = image.reduce(factor)
    return np.asarray(image if colour or image.mode == "L" else image.convert("L"))


def _eight_bit(image: Image.Image) -> Pixels:
    """Pillow's own conversion would clip these levels, not scale them."""
    levels, tags = np.asarray(image), getattr(image, "tag_v2", {})
    if image.mode.startswith("I;16") and levels.min() >= 0:
        bits = next(bits for bits in USED_BITS if int(levels.max()) < 2**bits)
        grey = (levels >> (bits - 8)).astype(np.uint8)
    else:  # these have no fixed white, and may have a few pixels far beyond it
        unsigned = image.mode == "I" and tags and tags.get(Tag.SampleFormat, (1,))[0] == 1
        values = (levels.view(np.uint32) if unsigned else levels).astype(np.float32)
        np.nan_to_num(values, copy=False, posinf=0, neginf=0)
        black, white = np.percentile(values, (0.1, 99.9), method="nearest")
        grey = (
            ((values - black) * (255 / (white - black or 1))).clip(0, 255).round().astype(np.uint8)
        )
    return 255 - grey if tags.get(Tag.PhotometricInterpretation) == WHITE_IS_ZERO else grey
