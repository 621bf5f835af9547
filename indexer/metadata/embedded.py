"""Reads the dates in a photo's own file, from its header."""

from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from PIL import ExifTags, Image, PngImagePlugin

from indexer.dates import recorded_date
from indexer.errors import UnreadablePhotoError
from indexer.media.decode import read_header
from indexer.media.source import opened
from indexer.metadata.xmp import xmp_date
from indexer.records import EmbeddedDates

# The tag DateTime is not among these: it says when the file was last saved.
DATE_TAGS = (ExifTags.Base.DateTimeOriginal, ExifTags.Base.DateTimeDigitized)
PNG_SIGNATURE_BYTES, PNG_CHECKSUM_BYTES = 8, 4
PNG_METADATA_CHUNKS = (b"eXIf", b"iTXt", b"tEXt", b"zTXt")


def embedded_dates(path: Path) -> EmbeddedDates:
    """A damaged file has none. A fault that may pass raises `UnreadablePhotoError`."""
    try:
        with opened(path, whole_bytes=0) as source:
            image = read_header(source)
            if image.format == "PNG":
                image = _png_metadata(source)
            if exif := _exif_date(image):
                return EmbeddedDates(exif=exif)
            packet = image.info.get("xmp")
            return EmbeddedDates(xmp=xmp_date(packet) if isinstance(packet, bytes) else None)
    except UnreadablePhotoError as error:
        if error.problem.retryable:
            raise
        return EmbeddedDates()


def _exif_date(image: Image.Image) -> str | None:
    try:
        exif = image.getexif()
        directories = exif.get_ifd(ExifTags.IFD.Exif), exif
        values = [directory.get(tag) for tag in DATE_TAGS for directory in directories]
    except Exception:  # damaged EXIF, of whatever kind
        return None
    return next(filter(None, map(recorded_date, values)), None)


def _png_metadata(source: BinaryIO) -> Image.Image:
    """An empty image with a PNG's metadata. Pillow would decode the pixels to get past them."""
    chunks, image = PngImagePlugin.PngStream(source), Image.Image()
    source.seek(PNG_SIGNATURE_BYTES)
    with suppress(Exception):  # what came before any damage stands
        while (chunk := chunks.read())[0] != b"IEND":
            kind, start, length = chunk
            if kind in PNG_METADATA_CHUNKS:
                chunks.call(kind, start, length)
            source.seek(start + length + PNG_CHECKSUM_BYTES)
    image.info = chunks.im_info
    return image
