"""Small JPEGs of a face or of a whole photo."""

import io

import cv2
from PIL import Image

from indexer.arrays import Pixels
from indexer.media.cores import cores
from indexer.media.photo import Photo
from indexer.records import Face

THREADS = min(cores(), 8)  # that make pictures at once; each may hold a whole photo
MARGIN = 0.3  # on each side, as a share of the box's longer side: it takes in the hair and the ears


def crop_side(face: Face, margin: float = MARGIN) -> float:
    """The side of a face's crop, in full-size pixels."""
    return max(face.w, face.h) * (1 + 2 * margin)


def square_crop(photo: Photo, face: Face, margin: float = MARGIN) -> Pixels:
    """Near the photo's edge the square is moved, and if need be shrunk, to stay inside it."""
    (rows, columns), (across, down) = photo.pixels.shape[:2], photo.scale
    side = max(min(round(crop_side(face, margin) / across), rows, columns), 1)
    left = min(max(round((face.x + face.w / 2) / across - side / 2), 0), columns - side)
    top = min(max(round((face.y + face.h / 2) / down - side / 2), 0), rows - side)
    return photo.pixels[top : top + side, left : left + side]


def jpeg(pixels: Pixels, longer_side: int | None, quality: int) -> bytes:
    if longer_side:
        zoom = longer_side / max(pixels.shape[:2])
        size = max(round(pixels.shape[1] * zoom), 1), max(round(pixels.shape[0] * zoom), 1)
        pixels = cv2.resize(
            pixels, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
        )
    Image.fromarray(pixels).save(buffer := io.BytesIO(), "JPEG", quality=quality)
    return buffer.getvalue()
