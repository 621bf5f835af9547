"""The JPEGs that the gallery shows. They are made on demand, and kept only in memory."""

from functools import lru_cache
from pathlib import Path

from indexer.media.crops import crop_side, jpeg, square_crop
from indexer.media.decode import Shrink, read_photo
from indexer.media.photo import Photo
from indexer.media.source import check_unchanged
from indexer.records import IndexedFace

CROP_SIDE = 224
PHOTO_SIDES = {"small": 400, "large": 1600}
QUALITY = 85
# A picture may be enlarged by this much, when that lets the decoder work at half the scale.
STRETCH = 1.4


@lru_cache(maxsize=8000)
def face_picture(face: IndexedFace, digest: bytes | None) -> bytes:
    photo = _read(face.path, digest, lambda *_: STRETCH * crop_side(face) / CROP_SIDE)
    return jpeg(square_crop(photo, face), CROP_SIDE, QUALITY)


@lru_cache(maxsize=2000)
def small_picture(path: Path, digest: bytes | None) -> bytes:
    return whole_picture(path, digest, PHOTO_SIDES["small"])


def whole_picture(path: Path, digest: bytes | None, side: int) -> bytes:
    pixels = _read(path, digest, lambda *size: STRETCH * max(size) / side).pixels
    return jpeg(pixels, min(side, max(pixels.shape[:2])), QUALITY)


def _read(path: Path, digest: bytes | None, shrink: Shrink) -> Photo:
    photo = read_photo(path, shrink)
    check_unchanged(path, digest, photo.digest)
    return photo
