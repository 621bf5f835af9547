"""Batches for the nets that look at one crop a box: faces first, then what is no face."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from numpy.random import Generator

from indexer.arrays import Floats, Pixels
from indexer.faces import boxes
from indexer.faces.view import View
from indexer.pose.convention import (
    MIRRORED_POINTS,
    Z,
    about,
    mirrored,
    to_angles,
    twist,
    twist_vector,
)
from training.data import augment, hard_cases
from training.data.faces import Corpus
from training.data.mistakes import SMALLEST, Mistakes
from training.data.scenes import weighted_draws

NON_FACE_SHARES = {"wider": 0.41, "everyday": 0.27, "animals": 0.27, "pitched": 0.05}
# The share of the faces that get each hard case. A face gets one at most.
BACKLIT, MASKED, CLOSE_UP, COARSE = np.cumsum([0.09, 0.07, 0.08, 0.07])
FRAMED = 0.11  # the share of crops in which what lies beyond the photo is black or white
NOSE = 2  # among the six points


@dataclass(frozen=True)
class BatchSpec:
    """What one net's batches are made of."""

    crop: int
    face: int  # a box's longer side, in the crop's pixels
    faces: int  # in a batch
    non_faces: int
    shares: Mapping[str, float]  # of each source, among the faces
    error: float  # how far off the box is, as a share of its side
    any_roll: float  # the share of crops at any roll; 0 for a net that gets levelled crops
    covered: float  # the share of crops that are partly hidden
    rarity: float  # 0 draws poses as they come; 1 draws each as often as any other
    hardness: float  # how much the surer mistakes are preferred
    min_hard_side: float = 0  # a smaller face gets no hard case, which would leave little of it
    wrong_way_up: int = 0  # faces that lie on their side or head, and are taught as no face


class CropBatches:
    def __init__(self, spec: BatchSpec, corpus: Corpus, mistakes: Mistakes) -> None:
        self._spec, self._corpus, self._mistakes = spec, corpus, mistakes
        self._twists = np.nan_to_num(twist(corpus.rotations))
        sides = boxes.sides(corpus.boxes_xywh)
        # Faces smaller than the crop have less to teach, and noisier labels.
        weights = sides.clip(max=1.25 * spec.face) ** 2 * (sides >= min(SMALLEST, sides.max()))
        weights *= rarity(corpus.labels.angles) ** spec.rarity
        self._draw_faces = weighted_draws(weights, corpus.sources, spec.shares)
        # The very surest mistakes are often faces that have no label, so they gain no more.
        logits = np.where(mistakes.certain, mistakes.logits, mistakes.logits.clip(max=0.5))
        hardness = (1 + np.exp(-logits)) ** -spec.hardness * np.where(mistakes.certain, 2, 1)
        self._draw_mistakes = weighted_draws(
            hardness * boxes.sides(mistakes.boxes_xywh).clip(max=40),
            [corpus.scenes[n].source for n in mistakes.scenes],
            NON_FACE_SHARES,
        )

    def __call__(self, rng: Generator) -> list[Floats]:
        """Crops; then the faces' boxes, turns, twists, rotations, points and trust in them."""
        drawn = self._draw_faces(rng, self._spec.faces)
        views = [self._view(rng, self._corpus.boxes_xywh[n], self._twists[n]) for n in drawn]
        targets = self._targets(views, drawn)
        *_, rotations, places, _ = targets
        noses = places[:, NOSE] * self._spec.face + self._spec.crop / 2
        heads = [
            (self._corpus.photo_of(n), self._corpus.boxes_xywh[n], view, rotation, nose)
            for n, view, rotation, nose in zip(drawn, views, rotations, noses, strict=True)
        ]
        # What is no face is changed just as a face is, or the change would come to mean a face.
        # So each borrows a face's pose, for a mask to be laid on it.
        others = [(*place, *head[3:]) for place, head in zip(self._non_faces(rng), cycle(heads))]
        non_faces = [self._crop(rng, *other, None) for other in others]
        patterns = cycle(non_faces or [None])
        faces = [self._crop(rng, *head, next(patterns)) for head in heads]
        return [np.stack(faces + non_faces), *(target.astype(np.float32) for target in targets)]

    def _view(self, rng: Generator, box_xywh: Floats, head_twist: float) -> View:
        spec, (left, top, width, height) = self._spec, box_xywh.tolist()
        dx, dy, growth, turn = rng.standard_normal(4).tolist()
        error = spec.error * (2 if rng.random() < 0.1 else 1)
        side = max(width, height) * math.exp(1.7 * error * growth)
        x, y = left + width / 2 + dx * error * side, top + height / 2 + dy * error * side
        if spec.any_roll:
            roll = augment.random_roll(rng, tilted=0.1, any_roll=spec.any_roll)
        else:
            roll = head_twist + turn * (20 if rng.random() < 0.1 else 5)
        return View(x, y, spec.face / side, spec.crop, spec.crop, roll, rng.random() < 0.5)

    def _crop(
        self,
        rng: Generator,
        photo: Pixels,
        box: Floats,
        view: View,
        rotation: Floats,
        nose_xy: Floats,
        pattern: Pixels | None,
    ) -> Pixels:
        """`pattern` is another crop, from which to take what covers this one."""
        in_view, case = augment.view_boxes(view, box), rng.random()
        if boxes.sides(box) < self._spec.min_hard_side:
            case = 1
        large = boxes.sides(box) >= self._spec.face
        if large and MASKED <= case < CLOSE_UP:
            photo, view = hard_cases.close_up(rng, photo, view, box)
        crop, side = _cut(rng, view, photo), float(boxes.sides(in_view))
        pattern = crop[::-1].T.copy() if pattern is None else pattern
        if case < BACKLIT:
            return hard_cases.backlight(rng, crop, in_view[None])
        if case < MASKED and np.isfinite(rotation[0, 0] + nose_xy[0]):
            crop = hard_cases.wear_mask(rng, crop, nose_xy, side, rotation, pattern)
        elif large and CLOSE_UP <= case < COARSE:
            crop = hard_cases.coarsen(rng, crop, min(rng.uniform(18, 45) / side, 1))
        elif rng.random() < self._spec.covered:
            augment.cover(rng, crop, pattern)
        return _degraded(rng, crop)

    def _non_faces(self, rng: Generator) -> list[tuple[Pixels, Floats, View]]:
        """The photo, the box and the view of each."""
        spec, corpus, mistakes = self._spec, self._corpus, self._mistakes
        places = []
        for n in self._draw_mistakes(rng, spec.non_faces if len(mistakes.scenes) else 0):
            view = self._view(rng, box := mistakes.boxes_xywh[n], mistakes.rolls[n])
            places.append((corpus.photos[mistakes.scenes[n]], box, view))
        for n in self._draw_faces(rng, spec.wrong_way_up):
            roll = self._twists[n] + rng.uniform(80, 280)
            view = self._view(rng, box := corpus.boxes_xywh[n], roll)
            places.append((corpus.photo_of(n), box, view))
        return places

    def _targets(self, views: list[View], drawn: Floats) -> list[Floats]:
        spec, corpus = self._spec, self._corpus
        found = np.array([*map(augment.view_boxes, views, corpus.boxes_xywh[drawn])])
        box = np.hstack([boxes.centres(found) - spec.crop / 2, found[:, 2:]]) / spec.face
        box[:, 2:] = np.log(box[:, 2:].clip(min=0.1))
        rolls = about(Z, np.array([-view.roll for view in views]))
        rotations = rolls @ corpus.rotations[drawn]
        points = np.array([*map(View.from_photo, views, corpus.labels.points_xy[drawn])])
        trust = corpus.labels.trust[drawn]
        flipped = np.array([view.mirror for view in views])
        rotations[flipped], rolls[flipped] = mirrored(rotations[flipped]), mirrored(rolls[flipped])
        for labels in (points, trust):
            labels[flipped] = labels[flipped][:, MIRRORED_POINTS]
        # The turn is the yaw of the levelled head, so that no roll changes it.
        levelled = about(Z, -self._twists[drawn]) @ corpus.rotations[drawn]
        turn = np.radians(abs(to_angles(levelled)[:, :1]))
        # A face that was too small or hidden to be given a pose is taken to be upright.
        twists = twist_vector(np.where(np.isnan(rotations), 0.85 * rolls, rotations))
        return [box, turn, twists, rotations, (points - spec.crop / 2) / spec.face, trust]


def rarity(angles: Floats) -> Floats:
    """For each face, how many times rarer its pose is than the commonest; 1 if it's unknown."""
    cells = np.nan_to_num(np.round(abs(angles[:, 0]) / 15) * 100 + np.round(angles[:, 1] / 15))
    _, cell, counts = np.unique(cells, return_inverse=True, return_counts=True)
    return (counts.max() / counts[cell]).clip(max=100)


def _cut(rng: Generator, view: View, photo: Pixels) -> Pixels:
    crop = view.cut(photo)
    return augment.frame(rng, crop, view, photo.shape) if rng.random() < FRAMED else crop


def _degraded(rng: Generator, crop: Pixels) -> Pixels:
    return augment.degrade(rng, crop, blurred=0.1, max_blur=len(crop) / 45)
