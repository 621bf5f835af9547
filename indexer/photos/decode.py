"""Turns a file or an array into upright pixels, no larger than the analysis needs."""

import math
import struct
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from indexer.arrays import Pixels
from indexer.errors import UnreadablePhotoError, UsageError

# Named, so that no file reaches a decoder for which it wasn't meant: EPS would start Ghostscript.
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF")

# For each EXIF orientation: whether to swap the axes, and then which way to flip (cv2.flip's code).
UPRIGHT: dict[object, tuple[bool, int | None]] = {
    2: (False, 1),
    3: (False, -1),
    4: (False, 0),
    5: (True, None),
    6: (True, 1),
    7: (True, -1),
    8: (True, 0),
}

# Given a photo's width and height, the most by which it may be shrunk.
Shrink = Callable[[int, int], float]


@dataclass(frozen=True)
class Photo:
    """Upright pixels, RGB or grey, which may be fewer than the full `width` and `height`."""

    pixels: Pixels
    width: int
    height: int

    @cached_property
    def grey(self) -> Pixels:
        grey = self.pixels.ndim == 2
        return self.pixels if grey else cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY)

    @cached_property
    def rgb(self) -> Pixels:
        grey = self.pixels.ndim == 2
        return cv2.cvtColor(self.pixels, cv2.COLOR_GRAY2RGB) if grey else self.pixels

    @property
    def scale(self) -> tuple[float, float]:
        """Full-size pixels for each one held, across and down."""
        return self.width / self.pixels.shape[1], self.height / self.pixels.shape[0]


def read_photo(path: Path, shrink: Shrink = lambda width, height: 1, colour: bool = True) -> Photo:
    """Without `colour`, a JPEG's colour planes are not decoded at all."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS) as image:
            return _decode(image, shrink, "RGB" if colour else "L")
    except UnidentifiedImageError as error:
        raise UnreadablePhotoError(path, "not an image in a supported format") from error
    except MemoryError as error:
        raise UnreadablePhotoError(path, "not enough memory", may_pass=True) from error
    except Exception as error:  # decoders raise every kind of error on damaged files
        if isinstance(error, OSError) and error.strerror:  # the system's error, not a decoder's
            raise UnreadablePhotoError(path, error.strerror, may_pass=True) from error
        raise UnreadablePhotoError(path, str(error) or type(error).__name__) from error


def array_photo(pixels: Pixels) -> Photo:
    """From upright uint8 pixels: (h, w) grey, (h, w, 3) RGB or (h, w, 4) RGBA."""
    channels = pixels.shape[2:]
    shaped = pixels.ndim >= 2 and pixels.size and channels in ((), (1,), (3,), (4,))
    if pixels.dtype != np.uint8 or not shaped:
        raise UsageError(
            "An image must be a uint8 array of shape (h, w), or (h, w, 3) in RGB order, "
            f"not {pixels.dtype} of shape {pixels.shape}."
        )
    kept = pixels[..., :3] if channels > (1,) else pixels.reshape(pixels.shape[:2])
    return Photo(np.ascontiguousarray(kept), pixels.shape[1], pixels.shape[0])


def _decode(image: Image.Image, shrink: Shrink, mode: str) -> Photo:
    width, height = image.size
    most = max(shrink(width, height), 1)
    image.draft(mode, (math.ceil(width / most), math.ceil(height / most)))
    image.load()  # first, because TIFF turns itself upright as it loads, and drops the tag
    swap, flip = UPRIGHT.get(_orientation(image), (False, None))
    if image.mode.startswith("I;16"):  # Pillow's conversion would clip these, not scale them
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    elif image.mode in ("I", "F"):  # these have no fixed white
        levels = np.nan_to_num(np.asarray(image, np.float32))
        image = Image.fromarray(cv2.normalize(levels, levels, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U))
    pixels = np.asarray(image if image.mode in ("RGB", "L") else image.convert("RGB"))
    if swap:
        pixels, width, height = cv2.transpose(pixels), height, width
    return Photo(pixels if flip is None else cv2.flip(pixels, flip), width, height)


def _orientation(image: Image.Image) -> object:
    try:
        return image.getexif().get(ExifTags.Base.Orientation)
    except (SyntaxError, ValueError, struct.error):  # damaged EXIF: viewers show the pixels as is
        return None
