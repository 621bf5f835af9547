"""Batches for the two nets that look at one crop a box: faces first, then false proposals."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from indexer.arrays import Floats, Pixels
from indexer.faces import boxes
from indexer.faces.view import View
from indexer.pose.convention import (
    MIRRORED_POINTS,
    mirrored,
    to_angles,
    to_rotation,
    twist,
    twist_vector,
)
from training.data import augment
from training.data.faces import Corpus
from training.data.mistakes import SMALLEST
from training.data.scenes import weighted_draws


@dataclass(frozen=True)
class BatchSpec:
    """What one net's batches are made of."""

    crop: int
    face: int  # a box's longer side, in the crop's pixels
    faces: int  # in a batch
    others: int
    shares: Mapping[str, float]  # of each source, among the faces
    error: float  # how far off the box is, as a share of its side
    levelled: bool  # whether a scan turns the crop so that the head is upright
    covered: float  # the share of crops that are partly hidden
    rarity: float  # 0 draws poses as they come; 1 draws each as often as any other
    hardness: float  # how much the detector's surer mistakes are preferred


class CropBatches:
    def __init__(self, spec: BatchSpec, corpus: Corpus, mistakes: Floats) -> None:
        self._spec, self._corpus, self._mistakes = spec, corpus, mistakes
        self._twists = np.nan_to_num(twist(corpus.rotations))
        sides = boxes.sides(corpus.boxes_xywh)
        # Faces smaller than the crop have less to teach, and noisier labels.
        weights = sides.clip(max=1.25 * spec.face) ** 2 * (sides >= min(SMALLEST, sides.max()))
        weights *= _rarity(corpus.labels.angles) ** spec.rarity
        self._draw_faces = weighted_draws(weights, corpus.sources, spec.shares)
        hardness = (1 + np.exp(-mistakes[:, 5])) ** -spec.hardness
        self._draw_others = weighted_draws(hardness * boxes.sides(mistakes[:, 1:5]).clip(max=40))

    def __call__(self, rng: Generator) -> list[Floats]:
        """Crops; then the faces' boxes, turns, twists, rotations, points and trust in them."""
        spec, corpus = self._spec, self._corpus
        drawn = self._draw_faces(rng, spec.faces)
        others = self._mistakes[self._draw_others(rng, spec.others if len(self._mistakes) else 0)]
        found = np.vstack([corpus.boxes_xywh[drawn], others[:, 1:5]])
        twists = np.append(self._twists[drawn], rng.normal(0, 10, len(others)))
        views = [self._view(rng, *pair) for pair in zip(found, twists, strict=True)]
        photos = [corpus.photos[int(n)] for n in (*corpus.owners[drawn], *others[:, 0])]
        targets = self._targets(views[: spec.faces], drawn)
        return [
            _crops(rng, views, photos, spec.covered),
            *(target.astype(np.float32) for target in targets),
        ]

    def _view(self, rng: Generator, box_xywh: Floats, head_twist: float) -> View:
        spec, (left, top, width, height) = self._spec, box_xywh.tolist()
        dx, dy, growth, turn = rng.standard_normal(4).tolist()
        side = max(width, height) * math.exp(1.7 * spec.error * growth)
        x, y = left + width / 2 + dx * spec.error * side, top + height / 2 + dy * spec.error * side
        if spec.levelled:
            roll = head_twist + turn * (20 if rng.random() < 0.1 else 6)
        else:
            roll = augment.random_roll(rng, tilted=0.2)
        return View(x, y, spec.face / side, spec.crop, spec.crop, roll, rng.random() < 0.5)

    def _targets(self, views: list[View], drawn: Floats) -> list[Floats]:
        spec, corpus = self._spec, self._corpus
        found = np.array([*map(augment.view_boxes, views, corpus.boxes_xywh[drawn])])
        box = np.hstack([boxes.centres(found) - spec.crop / 2, found[:, 2:]]) / spec.face
        box[:, 2:] = np.log(box[:, 2:].clip(min=0.1))
        rotations = (
            to_rotation(np.array([(0, 0, -v.roll) for v in views])) @ corpus.rotations[drawn]
        )
        points = np.array([*map(View.from_photo, views, corpus.labels.points_xy[drawn])])
        trust = corpus.labels.trust[drawn]
        flipped = np.array([view.mirror for view in views])
        rotations[flipped] = mirrored(rotations[flipped])
        for labels in (points, trust):
            labels[flipped] = labels[flipped][:, MIRRORED_POINTS]
        turn = np.radians(abs(to_angles(rotations)[:, :1]))
        places = (points - spec.crop / 2) / spec.face
        return [box, turn, twist_vector(rotations), rotations, places, trust]


def _rarity(angles: Floats) -> Floats:
    """For each face, how many times rarer its pose is than the commonest; 1 if it's unknown."""
    cells = np.nan_to_num(np.round(abs(angles[:, 0]) / 15) * 100 + np.round(angles[:, 1] / 15))
    _, cell, counts = np.unique(cells, return_inverse=True, return_counts=True)
    return (counts.max() / counts[cell]).clip(max=100)


def _crops(rng: Generator, views: list[View], photos: list[Pixels], covered_share: float) -> Pixels:
    crops = [*map(View.cut, views, photos)]
    for n, (framed, covered) in enumerate(rng.random((len(crops), 2)) < (0.11, covered_share)):
        if framed:
            crops[n] = augment.frame(rng, crops[n], views[n], photos[n].shape)
        if covered:  # by the last crop, which is seldom a face
            augment.cover(rng, crops[n], crops[-1])
    blur = len(crops[0]) / 45
    return np.stack([augment.degrade(rng, crop, blurred=0.15, max_blur=blur) for crop in crops])
