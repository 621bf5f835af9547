"""The ways in which one photo turns into several: edits of a copy, and the frames of a burst."""

import io
from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from indexer.arrays import Floats

Rng = np.random.Generator


def _resized(photo: Image.Image, rng: Rng) -> Image.Image:
    return ImageOps.scale(photo, rng.uniform(0.4, 0.8))


def _compressed(photo: Image.Image, rng: Rng) -> Image.Image:
    photo.save(buffer := io.BytesIO(), "JPEG", quality=int(rng.integers(20, 50)))
    return Image.open(buffer)


def _toned(photo: Image.Image, rng: Rng) -> Image.Image:
    for enhancer in (ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color):
        photo = enhancer(photo).enhance(rng.uniform(0.7, 1.3))
    return photo


def _sharpened_grey(photo: Image.Image, _: Rng) -> Image.Image:
    return ImageOps.autocontrast(photo.convert("L"), 1).filter(ImageFilter.UnsharpMask())


def _cropped(photo: Image.Image, rng: Rng) -> Image.Image:
    """Up to 12% is cut from each side."""
    left, top, right, bottom = rng.uniform(0, 0.12, 4) * [*photo.size, *photo.size]
    return photo.crop((left, top, photo.width - right, photo.height - bottom))


def _straightened(photo: Image.Image, rng: Rng) -> Image.Image:
    turned = photo.rotate(rng.uniform(-3, 3), Image.Resampling.BILINEAR)
    return ImageOps.crop(turned, max(photo.size) // 36)


def _captioned(photo: Image.Image, _: Rng) -> Image.Image:
    copy, (width, height) = photo.copy(), photo.size
    place = width * 0.97, height * 0.97
    ImageDraw.Draw(copy).text(place, "Summer 2019", "white", anchor="rd", font_size=width / 16)
    return copy


def next_frame(photo: Image.Image, rng: Rng, blur: float = 0) -> Image.Image:
    """The camera has moved by up to 2% and 1.5°, and the exposure and the grain differ.

    `blur` is the standard deviation of its defocus or its shake, in pixels.
    """
    move = cv2.getRotationMatrix2D(
        (photo.width / 2, photo.height / 2), rng.uniform(-1.5, 1.5), rng.uniform(1.05, 1.08)
    )
    move[:, 2] = move[:, 2] + rng.uniform(-0.02, 0.02, 2) * photo.size
    pixels = cv2.warpAffine(
        np.asarray(photo), move, photo.size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
    )
    if blur and rng.random() < 0.5:
        pixels = cv2.GaussianBlur(pixels, (0, 0), blur)
    elif blur:
        pixels = cv2.filter2D(pixels, -1, _shake(blur * 12**0.5, rng.uniform(0, np.pi)))
    grain = rng.integers(-4, 5, (*pixels.shape[:2], 1), np.int8).repeat(3, axis=2)
    exposed = cv2.addWeighted(pixels, rng.uniform(0.93, 1.07), grain, 1, 0, dtype=cv2.CV_8U)
    return Image.fromarray(exposed)


def _shake(length: float, angle: float) -> Floats:
    reach = int(length / 2) + 1
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    steps = np.linspace(-length / 2, length / 2, 200)
    x, y = (np.rint(reach + steps * along(angle)).astype(int) for along in (np.cos, np.sin))
    np.add.at(kernel, (y, x), 1 / len(steps))
    return kernel


EDITS: dict[str, Callable[[Image.Image, Rng], Image.Image]] = {
    "resized": _resized,
    "compressed": _compressed,
    "toned": _toned,
    "grey and sharpened": _sharpened_grey,
    "cropped": _cropped,
    "straightened": _straightened,
    "captioned": _captioned,
    "next frame": next_frame,
    "blurred frame": lambda photo, rng: next_frame(photo, rng, rng.uniform(1, 2.5)),
}
