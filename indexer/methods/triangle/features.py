"""The eye and mouth nets as sliding windows: their maps, and the peaks of those."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from indexer.arrays import Floats, Mask, Pixels
from indexer.faces.runtime import Net


@dataclass(frozen=True)
class Feature:
    name: str  # also the name of its net's output
    patch: tuple[int, int]  # width, height
    rows: tuple[int, int]  # the band of a levelled portrait that is searched
    points: tuple[int, ...]  # which of the triangle's corners it is


EYE = Feature("eye", (21, 11), (16, 47), (0, 1))
MOUTH = Feature("mouth", (33, 13), (47, 74), (2,))
FEATURES = {feature.name: feature for feature in (EYE, MOUTH)}

SMOOTHING = (5, 5)  # about the size of a net's response to a true feature
PEAK_RADIUS = 5  # a peak is placed at the centroid of the map within this many pixels
MIN_PEAK = 0.18  # lower reads more hidden faces, and reads them worse
MAX_CANDIDATES = 6


class FeatureNet:
    def __init__(self, feature: Feature, file: Path) -> None:
        self.feature = feature
        self._net = Net(file, (feature.name,))

    def chances(self, images: Pixels) -> Floats:
        """For (n, h, w) images, the chance that each patch that fits is centred on the feature."""
        (logits,) = self._net(images)
        return 0.5 + 0.5 * np.tanh(logits[:, 0] / 2)

    def map(self, portrait: Pixels, region: Mask) -> Floats:
        """A chance for each pixel of the portrait; zero outside the region and the band."""
        (top, bottom), (dx, dy) = self.feature.rows, (n // 2 for n in self.feature.patch)
        chances = np.zeros(portrait.shape, np.float32)
        band = portrait[top - dy : bottom + dy]
        plain, mirrored = self.chances(np.stack([band, band[:, ::-1]]))
        chances[top:bottom, dx:-dx] = (plain + mirrored[:, ::-1]) / 2  # favours neither side
        return chances * region


@dataclass(frozen=True)
class Candidates:
    smoothed: Floats  # the map whose local maxima they are
    points_xy: Floats  # (n, 2), to a fraction of a pixel
    weights: Floats  # (n,), the heaviest first


def find_candidates(chances: Floats) -> Candidates:
    smoothed = cv2.blur(chances, SMOOTHING)
    highest = cv2.dilate(smoothed, np.ones((2 * PEAK_RADIUS - 1,) * 2, np.uint8))
    peaks = np.argwhere((smoothed == highest) & (smoothed >= MIN_PEAK))
    weights = smoothed[peaks[:, 0], peaks[:, 1]]
    best = np.argsort(-weights, kind="stable")[:MAX_CANDIDATES]
    points = [_centroid(chances, row, column) for row, column in peaks[best].tolist()]
    return Candidates(smoothed, np.reshape(points, (-1, 2)), weights[best])


def _centroid(chances: Floats, row: int, column: int) -> tuple[float, float]:
    top, left = max(row - PEAK_RADIUS, 0), max(column - PEAK_RADIUS, 0)
    moments = cv2.moments(chances[top : row + PEAK_RADIUS + 1, left : column + PEAK_RADIUS + 1])
    mass = moments["m00"]
    return left + 0.5 + moments["m10"] / mass, top + 0.5 + moments["m01"] / mass
