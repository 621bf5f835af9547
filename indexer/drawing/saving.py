"""Saves a picture, and never over a user's photo."""

from pathlib import Path

from PIL import ExifTags, Image

from indexer.errors import UsageError
from indexer.scanning.own_output import SOFTWARE, is_drawn_by_us

SUFFIXES = (".png", ".jpg", ".jpeg")


def check_picture_file(file: Path) -> None:
    """A file that exists may be replaced only if it is empty, or a picture that was saved here."""
    if file.suffix.lower() not in SUFFIXES:
        raise UsageError(f"The picture's name must end in .png or .jpg, and {file} does not.")
    if file.exists() and file.stat().st_size and not is_drawn_by_us(file):
        raise UsageError(f"{file} exists, and indexer did not draw it. Choose another name.")


def save_picture(picture: Image.Image, file: Path) -> None:
    check_picture_file(file)
    exif = Image.Exif()
    exif[ExifTags.Base.Software] = SOFTWARE
    file.parent.mkdir(parents=True, exist_ok=True)
    picture.save(file, exif=exif, quality=92)
