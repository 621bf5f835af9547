"""One photo's analysis. Scans, `analyze`, `inspect` and `evaluate` all run this."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import TypeAlias

import numpy as np

from indexer.analysis.settings import METHOD_FILES, Method, Settings
from indexer.analysis.sighting import FaceSighter
from indexer.faces.finder import FINDER_FILES, FaceFinder, Found
from indexer.faces.places import Detections
from indexer.media.decode import Shrink, read_photo
from indexer.media.photo import Photo
from indexer.methods.net import NetMethod
from indexer.methods.pso import PsoMethod
from indexer.methods.reading import Reading
from indexer.methods.triangle.method import TriangleMethod
from indexer.records import Face

# Gives a photo's pixels, shrunk by no more than it is told, and in colour if that is asked for.
Decoder: TypeAlias = Callable[[Shrink, bool], Photo]

METHODS: dict[Method, type[NetMethod | PsoMethod | TriangleMethod]] = {
    "net": NetMethod,
    "pso": PsoMethod,
    "triangle": TriangleMethod,
}
# A photo is decoded no larger than gives the smallest face that is looked for this many pixels.
DECODED_FACE = 30
MIN_DECODED_SIDE = 1500  # nor is the root of its area shrunk under this: sharpness needs the detail
CLOSER_LOOK_MARGIN = 1.15  # a face within this of the first look's limit suggests smaller ones
LIKELY_LOGIT = 0.3  # a small detection under this is seldom a face, and is worth no more work


@dataclass(frozen=True)
class Examined:
    photo: Photo
    readings: list[Reading]  # from left to right
    small_faces: int  # seen, but left out for their size

    @property
    def faces(self) -> list[Face]:
        return [reading.face for reading in self.readings]


class Analyzer:
    def __init__(self, settings: Settings) -> None:
        model, self._settings = settings.model, settings
        self._finder = FaceFinder(*map(model, FINDER_FILES))
        self._sighter = FaceSighter(settings)
        self._method = METHODS[settings.method](*map(model, METHOD_FILES[settings.method]))

    def examine(self, decode: Decoder) -> Examined:
        """A large photo gets a quick look first, and a closer one if that shows any small face.

        It is decoded again, at a finer scale, only if a face that is found has too few pixels.
        """
        photo = self.open(decode)
        if self.needs_one_look(photo):
            return self.examine_together([photo])[0]
        settings, size = self._settings, (photo.width, photo.height)
        found, scale = self._find([photo]), min(photo.scale)
        small = CLOSER_LOOK_MARGIN * settings.quick_face_in(*size) / scale
        if found.too_small.any() or _has_face_under(small, found.faces):
            min_face = settings.min_face_in(*size)
            found = self._finder.find_smaller(photo.grey, min_face / scale, found.faces)
            shrink = max(min_face / DECODED_FACE, 1)
            if scale > shrink and _has_face_under(DECODED_FACE, found.faces):
                coarse, photo = photo, decode(lambda *_: shrink, self._method.NEEDS_COLOUR)
                found.faces.boxes_xywh[:] *= np.tile(np.divide(coarse.scale, photo.scale), 2)
        return self._read([photo], found)[0]

    def needs_one_look(self, photo: Photo) -> bool:
        """Whether the first look is already for about the smallest face that is wanted."""
        settings, size = self._settings, (photo.width, photo.height)
        return settings.quick_face_in(*size) <= CLOSER_LOOK_MARGIN * settings.min_face_in(*size)

    def examine_together(self, photos: list[Photo]) -> list[Examined]:
        """What `examine` gives for each, but sooner. Each is from `open`, and needs one look."""
        return self._read(photos, self._find(photos))

    def open(self, decode: Decoder) -> Photo:
        """The pixels for the first look."""

        def max_shrink(width: int, height: int) -> float:
            for_faces = self._settings.quick_face_in(width, height) / DECODED_FACE
            return min(for_faces, math.sqrt(width * height) / MIN_DECODED_SIDE)

        return decode(max_shrink, self._method.NEEDS_COLOUR)

    def _find(self, photos: list[Photo]) -> Found:
        min_faces, sure_faces = (
            np.array([face_in(photo.width, photo.height) / min(photo.scale) for photo in photos])
            for face_in in (self._settings.min_face_in, self._settings.quick_face_in)
        )
        return self._finder.find([photo.grey for photo in photos], min_faces, sure_faces)

    def _read(self, photos: list[Photo], found: Found) -> list[Examined]:
        counts = found.too_small.tolist()
        examined = [Examined(photo, [], n) for photo, n in zip(photos, counts, strict=True)]
        if seen := self._sighter.sight(photos, found.faces):
            for n, reading in zip(seen.heads.photos.tolist(), self._method.read(seen), strict=True):
                examined[n].readings.append(reading)
        for each in examined:
            each.readings.sort(key=lambda reading: (reading.face.x, reading.face.y))
        return examined


def _has_face_under(side: float, faces: Detections) -> bool:
    return bool(((faces.sides < side) & (faces.logits >= LIKELY_LOGIT)).any())


analyzer_for = lru_cache(maxsize=4)(Analyzer)


def examine_file(settings: Settings, path: Path) -> Examined:
    return analyzer_for(settings).examine(partial(read_photo, path))
