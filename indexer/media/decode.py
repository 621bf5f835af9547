"""Turns a file into upright pixels, no larger than the analysis needs."""

import io
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
import simplejpeg
from PIL import ExifTags, Image, UnidentifiedImageError

from indexer.arrays import Pixels
from indexer.errors import MissingExtraError
from indexer.media.modes import plain_pixels
from indexer.media.photo import Photo
from indexer.media.source import digest_of, opened

# Named, so that no file reaches a decoder for which it wasn't meant: EPS would start Ghostscript.
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "JPEG2000", "PPM", "DIB")
JPEGS = ("JPEG", "MPO")
HEIF_BRANDS = (b"hei", b"hev", b"mif", b"msf")
END_OF_JPEG = b"\xff\xd9"
CUT_SHORT = "cut short, and analysed as far as it goes"

MAX_PIXELS = 300_000_000
TOO_LARGE = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels"
WORKING_BYTES = 16  # for each pixel: the most that a decoder holds at once, which is WebP's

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


def read_photo(path: Path, shrink: Shrink = lambda width, height: 1, colour: bool = True) -> Photo:
    """A file's pixels. Without `colour` they are grey, and a JPEG's colour is not decoded."""
    with opened(path) as source:
        return decode(source, shrink, colour)


def decode(source: BinaryIO, shrink: Shrink, colour: bool) -> Photo:
    image = read_header(source)
    with _short_of_memory_noticed(image.width * image.height):
        digest = digest_of(source)
        try:
            return replace(_upright(image, source, shrink, colour), digest=digest)
        except OSError as error:
            if image.format not in JPEGS or "truncated" not in str(error):
                raise
        source.seek(0)
        ended = io.BytesIO(_whole_segments(source.read()) + END_OF_JPEG)
        photo = _upright(read_header(ended), ended, shrink, colour)
        return replace(photo, digest=digest, flaw=CUT_SHORT)


@contextmanager
def _short_of_memory_noticed(pixels: int) -> Iterator[None]:
    """Turns a decoder's error into `MemoryError`, if so many pixels would not fit in memory.

    Decoders report a failed allocation in the same words as damage.
    """
    try:
        yield
    except (UnidentifiedImageError, Image.DecompressionBombError, MissingExtraError):
        raise
    except Exception:
        np.empty(WORKING_BYTES * pixels, np.uint8)  # it is asked for, and never touched
        raise


def _whole_segments(content: bytes) -> bytes:
    """A JPEG that is cut short, less any table or scan header that the cut fell in."""
    start = max(content.rfind(b"\xff" + marker) for marker in (b"\xc4", b"\xda"))
    length = int.from_bytes(content[start + 2 : start + 4])
    return content[:start] if start + max(2 + length, 4) > len(content) else content


def read_header(source: BinaryIO) -> Image.Image:
    try:
        with _short_of_memory_noticed(MAX_PIXELS):  # WebP's decoder allocates as it opens a file
            image = _identify(source)
    except UnidentifiedImageError:
        raise ValueError("not an image in a supported format") from None
    except Image.DecompressionBombError:
        raise ValueError(TOO_LARGE) from None
    if image.width * image.height > MAX_PIXELS:
        raise ValueError(TOO_LARGE)
    return image


def _identify(source: BinaryIO) -> Image.Image:
    try:
        return Image.open(source, formats=FORMATS)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        # Pillow refuses twice its limit, which is too few for a phone's 200 megapixels. The limit
        # is global, so it is raised only for a photo that needs it.
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS or 0, MAX_PIXELS)
        return Image.open(source, formats=FORMATS)
    except UnidentifiedImageError:
        source.seek(4)
        if source.read(4) != b"ftyp" or source.read(3) not in HEIF_BRANDS:
            raise
    try:
        import pillow_heif
    except ImportError:
        raise MissingExtraError("HEIC", "heic") from None
    source.seek(0)
    try:
        return pillow_heif.HeifImageFile(source)  # type: ignore[no-untyped-call]
    except SyntaxError as error:  # as Pillow's plugins say that a file is not theirs
        raise UnidentifiedImageError from error


def _upright(image: Image.Image, source: BinaryIO, shrink: Shrink, colour: bool) -> Photo:
    width, height = image.size
    factor = max(shrink(width, height), 1)
    image.draft(
        "RGB" if colour else "L", (max(int(width / factor), 1), max(int(height / factor), 1))
    )
    try:
        pixels, flaw = _sound_jpeg(image, source), None
    except ValueError as error:  # Pillow forgives more, and says nothing of it
        pixels, flaw = None, CUT_SHORT if "premature end" in str(error).lower() else None
    if pixels is None:
        image.load()  # first, because TIFF turns itself upright as it loads, and drops the tag
        # What the decoder could not shrink is shrunk now, by a power of two as a JPEG is.
        left = factor * max(image.size) / max(width, height)
        pixels = plain_pixels(image, 2 ** int(math.log2(max(left, 1))), colour)
    swap, flip = UPRIGHT.get(_orientation(image), (False, None))
    if swap:
        pixels, width, height = cv2.transpose(pixels), height, width
    return Photo(pixels if flip is None else cv2.flip(pixels, flip), width, height, flaw=flaw)


def _sound_jpeg(image: Image.Image, source: BinaryIO) -> Pixels | None:
    """The pixels that Pillow would give, a sixth sooner, for they go straight into an array.

    None for any other format or mode. A JPEG with any flaw raises `ValueError`.
    """
    if image.format not in JPEGS or image.mode not in ("L", "RGB"):
        return None
    source.seek(0)
    space, (width, height) = "GRAY" if image.mode == "L" else "RGB", image.size
    pixels = simplejpeg.decode_jpeg(source.read(), space, min_width=width, min_height=height)
    return pixels[..., 0] if space == "GRAY" else pixels


def _orientation(image: Image.Image) -> object:
    try:
        return image.getexif().get(ExifTags.Base.Orientation)
    except Exception:  # damaged EXIF, of whatever kind: viewers show the pixels as they are
        return None
