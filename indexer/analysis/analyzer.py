"""One photo's analysis. Scans, `analyze`, `inspect` and `evaluate` all run this."""

from functools import lru_cache
from os import PathLike
from pathlib import Path

import numpy as np

from indexer.analysis.settings import DEFAULT_METHOD, Method, Settings
from indexer.arrays import Pixels
from indexer.errors import UsageError
from indexer.faces.finder import FaceFinder
from indexer.look_alikes.signing import signature_of
from indexer.media.decode import read_photo
from indexer.media.photo import Photo, array_photo
from indexer.methods.net import NetMethod
from indexer.methods.pso import PsoMethod
from indexer.methods.reading import Reading
from indexer.methods.triangle.method import TriangleMethod
from indexer.records import Analysis, Face, StrPath

METHODS: dict[Method, type[NetMethod | PsoMethod | TriangleMethod]] = {
    "net": NetMethod,
    "pso": PsoMethod,
    "triangle": TriangleMethod,
}
# A JPEG is decoded no larger than gives the least face this many pixels. Fewer blur its eyes.
DECODED_FACE = 40


class Analyzer:
    def __init__(self, settings: Settings) -> None:
        detector, confirmer, *own = (file.path for file in settings.models)
        self._settings = settings
        self._finder, self._method = FaceFinder(detector, confirmer), METHODS[settings.method](*own)

    def open(self, path: Path) -> Photo:
        return read_photo(path, self.max_shrink, self._method.NEEDS_COLOUR)

    def max_shrink(self, width: int, height: int) -> float:
        return self._settings.min_face_in(width, height) / DECODED_FACE

    def read(self, photo: Photo) -> list[Reading]:
        """The photo's faces, from left to right."""
        least = self._settings.min_face_in(photo.width, photo.height) / min(photo.scale)
        readings = self._method.read(
            photo, self._finder.find(photo.grey, least, self._method.MIN_LOGIT)
        )
        return sorted(readings, key=lambda reading: (reading.face.x, reading.face.y))


analyzer_for = lru_cache(maxsize=4)(Analyzer)


def analyse_file(settings: Settings, path: Path) -> Analysis:
    analyzer = analyzer_for(settings)
    photo = analyzer.open(path)
    faces = tuple(reading.face for reading in analyzer.read(photo))
    signature = signature_of(photo, faces)
    return Analysis(photo.width, photo.height, faces, photo.digest, photo.flaw, signature=signature)


def analyze(
    image: StrPath | Pixels,
    *,
    method: Method = DEFAULT_METHOD,
    min_face: float | None = None,
    models: StrPath | None = None,
    shape_model: StrPath | None = None,
) -> list[Face]:
    """The faces of one photo, from left to right. No index is touched.

    `image` is a path, or upright uint8 pixels: (h, w) grey or (h, w, 3) RGB.
    """
    if not isinstance(image, str | PathLike | np.ndarray):
        raise UsageError(f"An image must be a path or a NumPy array, not {type(image).__name__}.")
    analyzer = analyzer_for(Settings.choose(method, min_face, models, shape_model))
    photo = array_photo(image) if isinstance(image, np.ndarray) else analyzer.open(Path(image))
    return [reading.face for reading in analyzer.read(photo)]
