"""One photo's analysis. Scans, `analyze`, `inspect` and `evaluate` all run this."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from indexer.arrays import Pixels
from indexer.faces import boxes
from indexer.faces.finder import Detection, FaceFinder
from indexer.faces.triangle_search import Search, TriangleSearcher
from indexer.photos.decode import Photo, array_photo, read_photo
from indexer.pose.triangle import eye_line_roll, triangle_yaw
from indexer.records import Face, StrPath
from indexer.scanning.settings import DEFAULT_METHOD, Method, Settings

# A JPEG is decoded no larger than gives the least face this many pixels. Fewer blur its eyes.
DECODED_FACE = 40
# The triangle holds within 30° of yaw. The confirmer's turn is rough, so the limit on it leaves
# room: lower loses faces at 30°, and higher lets through turned faces that read as frontal.
MOST_TURN = 38.0
MOST_YAW = 45.0  # a reading past this is a misplaced point
MOST_ROLL = 50.0  # past this, a turn about the neck is more pitch than yaw to the viewer


@dataclass(frozen=True)
class Reading:
    """A face, and how its angles were come by."""

    face: Face
    search: Search | None  # None if the face was turned too far to search
    refusal: str | None  # why it has no angle


class Analyzer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._finder = FaceFinder(*map(settings.model, ("detector.onnx", "confirmer.onnx")))
        self._searcher = TriangleSearcher(
            *map(settings.model, ("skin.npy", "eye.onnx", "mouth.onnx"))
        )

    def open(self, path: Path) -> Photo:
        return read_photo(path, lambda *size: self._settings.least_face(*size) / DECODED_FACE)

    def read(self, photo: Photo) -> list[Reading]:
        """The photo's faces, from left to right."""
        least = self._settings.least_face(photo.width, photo.height) / max(photo.scale)
        readings = [self._read(photo, found) for found in self._finder.find(photo.grey, least)]
        return sorted(readings, key=lambda reading: (reading.face.x, reading.face.y))

    def _read(self, photo: Photo, found: Detection) -> Reading:
        if found.turn > MOST_TURN:
            return Reading(self._face(photo, found), None, "turned too far")
        search = self._searcher.search(photo.rgb, found)
        if search.triangle_xy is None:
            return Reading(self._face(photo, found), search, "no triangle fits")
        points = search.view.to_photo(search.triangle_xy)
        yaw, roll = triangle_yaw(points[:2], points[2]), eye_line_roll(points[:2])
        if abs(yaw) > MOST_YAW or abs(roll) > MOST_ROLL:
            return Reading(self._face(photo, found), search, "turned too far")
        return Reading(self._face(photo, found, _tidy(yaw), _tidy(roll)), search, None)

    def _face(
        self, photo: Photo, found: Detection, yaw: float | None = None, roll: float | None = None
    ) -> Face:
        full_size = found.box_xywh * np.tile(photo.scale, 2)
        x, y, w, h = map(int, boxes.clip(full_size.round()[None], photo.width, photo.height)[0])
        return Face(x, y, w, h, yaw, None, roll, None, self._settings.method, round(found.score, 4))


def _tidy(degrees: float) -> float:
    """Rounded as it is printed, so that a range's ends mean what they seem to; and never -0.0."""
    return round(degrees, 1) + 0.0


analyzer_for = lru_cache(maxsize=4)(Analyzer)


def analyze(
    image: StrPath | Pixels,
    *,
    method: Method = DEFAULT_METHOD,
    min_face: float | None = None,
    models: StrPath | None = None,
) -> list[Face]:
    """The faces of one photo, from left to right. No index is touched.

    `image` is a path, or upright uint8 pixels: (h, w) grey or (h, w, 3) RGB.
    """
    analyzer = analyzer_for(Settings.choose(method, min_face, models))
    photo = array_photo(image) if isinstance(image, np.ndarray) else analyzer.open(Path(image))
    return [reading.face for reading in analyzer.read(photo)]
