"""The eye and mouth nets' batches: windows of portraits, on the feature and off it."""

import cv2
import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from indexer.arrays import Floats, Pixels
from indexer.evaluation.points_csv import MarkedFace, with_photos
from indexer.faces.view import View
from indexer.methods.triangle.features import PEAK_RADIUS, Feature
from indexer.methods.triangle.portrait import SIDE, stretch, view_of_points
from training.data import augment

BATCH = 48
WINDOW = (20, 16)  # the patches of a sample, across and down; the net scores them all at once
ON_FEATURE, ON_FACE = 0.7, 0.22  # shares of the windows; the rest lie around the face
KEPT_SIDE, KEPT_ZOOM = 176, 1.4  # of the copy that is kept of each face, against its portrait


class FeatureBatches:
    def __init__(self, feature: Feature, faces: list[MarkedFace]) -> None:
        self._feature = feature
        self._kept: list[tuple[Pixels, Floats]] = []
        for face, photo in tqdm(with_photos(faces), "cutting", len(faces)):
            view = view_of_points(face.points_xy)
            view = view._replace(zoom=view.zoom * KEPT_ZOOM, width=KEPT_SIDE, height=KEPT_SIDE)
            self._kept.append((view.cut(photo.grey), view.from_photo(face.points_xy)))

    def __call__(self, rng: Generator) -> list[Floats]:
        """Images, and the (n, k, 2) places of the feature on the net's map of each."""
        drawn = rng.integers(len(self._kept), size=BATCH)
        images, places = zip(*(self._sample(rng, *self._kept[n]) for n in drawn), strict=True)
        return [np.stack(images), np.stack(places).astype(np.float32)]

    def _sample(self, rng: Generator, kept: Pixels, points_xy: Floats) -> tuple[Pixels, Floats]:
        wide = SIDE + 40  # the portrait, and a border for windows that lie around it
        x, y = KEPT_SIDE / 2 + rng.normal(0, 2.5, 2)
        zoom = np.exp(rng.normal(0, 0.09)) / KEPT_ZOOM
        view = View(x, y, zoom, wide, wide, rng.normal(0, 6), rng.random() < 0.5)
        image = view.cut(kept)
        if rng.random() < 0.25:  # as a small face is, once enlarged
            small = round(wide * rng.uniform(0.3, 0.8))
            image = cv2.resize(image, (small, small), interpolation=cv2.INTER_AREA)
            image = cv2.resize(image, (wide, wide))
        image = augment.degrade(rng, image, blurred=0.1, max_blur=1.0)
        image = stretch(image, image[20:-20, 20:-20])
        places = view.from_photo(points_xy[list(self._feature.points)])
        kind, margin = rng.random(), np.array(self._feature.patch) // 2
        if kind < ON_FEATURE:
            reach = np.array(WINDOW) / 2 - PEAK_RADIUS
            centre = places[rng.integers(len(places))] + rng.uniform(-reach, reach)
        else:
            centre = wide / 2 + rng.uniform(-1, 1, 2) * (30 if kind < ON_FEATURE + ON_FACE else 50)
        size = WINDOW + 2 * margin
        left, top = corner = (centre - size / 2).round().astype(int).clip(0, wide - size)
        return image[top : top + size[1], left : left + size[0]], places - corner - margin
