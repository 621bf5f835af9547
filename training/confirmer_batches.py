"""The confirmer's batches: faces, and the detector's own false proposals."""

import math

import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from indexer.arrays import Floats, Pixels
from indexer.faces import boxes
from indexer.faces.confirmer import CROP, FACE
from indexer.faces.detector import Detector
from indexer.faces.view import View
from indexer.pose.convention import to_angles, to_rotation
from training.data import augment
from training.data.scenes import CROWDS, Scene, weighted_draws

FACES, OTHERS = 64, 64  # in a batch
SHARES = {
    "wider": 0.55,
    "everyday": 0.08,
    "fairface": 0.22,
    "cfp-profile": 0.04,
    "cfp-frontal": 0.02,
    "mtfl": 0.05,
    "helen": 0.02,
    "afw": 0.02,
}
SMALLEST = 20  # pixels; a little under the least that a scan looks for by default
MINING_LOGIT = -3.0  # far below a scan's, so that there are many more mistakes to learn from


def false_proposals(detector: Detector, scenes: list[Scene], photos: list[Pixels]) -> Floats:
    """(n, 6): a scene's number, a box that the detector proposes there in error, and its logit."""
    rows = []
    for number, (scene, photo) in enumerate(zip(tqdm(scenes, "mining"), photos, strict=True)):
        if scene.source not in CROWDS:
            continue
        known = np.concatenate([scene.faces, scene.unsure])
        limits = np.repeat([0.25, 0.1], [len(scene.faces), len(scene.unsure)])
        min_face = max(SMALLEST, math.sqrt(photo.size) / 36)
        found, logits = detector.propose(photo, min_face, MINING_LOGIT)
        false = (boxes.iou(found, known) < limits).all(axis=1)
        false &= boxes.sides(found) >= 0.8 * SMALLEST
        # An animal counts as a sure mistake, whatever the detector made of it.
        found = np.concatenate([found[false], scene.animals])
        logits = np.concatenate([logits[false], np.full(len(scene.animals), 2)])
        rows.append(np.column_stack([np.full(len(found), number), found, logits]))
    return np.concatenate(rows)


class ConfirmerBatches:
    def __init__(
        self, scenes: list[Scene], photos: list[Pixels], poses: list[Floats], mistakes: Floats
    ) -> None:
        self._photos, self._mistakes = photos, mistakes
        owners = np.repeat(np.arange(len(scenes)), [len(scene.faces) for scene in scenes])
        faces = np.column_stack([owners, np.concatenate([scene.faces for scene in scenes])])
        large = boxes.sides(faces[:, 1:]) >= SMALLEST
        self._faces, self._rotations = faces[large], to_rotation(np.concatenate(poses)[large])
        sources = [scenes[owner].source for owner in owners[large]]
        sizes = boxes.sides(self._faces[:, 1:]).clip(max=40)  # the smallest are the noisiest
        self._draw_faces = weighted_draws(sizes**2, sources, SHARES)
        hardness = 1 / (1 + np.exp(-mistakes[:, 5] - 1))
        self._draw_mistakes = weighted_draws(hardness * boxes.sides(mistakes[:, 1:5]).clip(max=40))

    def __call__(self, rng: Generator) -> list[Floats]:
        """Crops, faces first; and the faces' boxes, turns and ear-to-ear lines, NaN if unknown."""
        drawn = self._draw_faces(rng, FACES)
        rows = np.vstack([self._faces[drawn], self._mistakes[self._draw_mistakes(rng, OTHERS), :5]])
        views = [_random_view(rng, row[1:]) for row in rows]
        crops = []
        for view, row in zip(views, rows, strict=True):
            photo = self._photos[int(row[0])]
            crop = view.cut(photo)
            crops.append(
                augment.frame(rng, crop, view, photo.shape) if rng.random() < 0.1 else crop
            )
        for crop in crops:
            if rng.random() < 0.12:
                augment.cover(rng, crop, crops[rng.integers(FACES, len(crops))])
        images = np.stack([augment.degrade(rng, crop, 0.15, most_blur=1.2) for crop in crops])
        found = np.array([*map(augment.view_boxes, views[:FACES], rows[:FACES, 1:])])
        box = np.hstack([boxes.centres(found) - CROP / 2, found[:, 2:]]) / FACE
        box[:, 2:] = np.log(box[:, 2:].clip(min=0.1))
        rotations = _seen_through(views[:FACES], self._rotations[drawn])
        turn = np.radians(abs(to_angles(rotations)[:, :1]))
        return [images, *(a.astype(np.float32) for a in (box, turn, rotations[:, :2, 0]))]


def _random_view(rng: Generator, box_xywh: Floats) -> View:
    """A crop as far off as the detector's boxes are."""
    left, top, width, height = box_xywh.tolist()
    side = max(width, height) * math.exp(rng.normal(0, 0.11))
    x, y = left + width / 2 + rng.normal(0, side / 16), top + height / 2 + rng.normal(0, side / 16)
    return View(x, y, FACE / side, CROP, CROP, augment.random_roll(rng, 0.2), rng.random() < 0.5)


def _seen_through(views: list[View], rotations: Floats) -> Floats:
    """The heads' (n, 3, 3) rotations in their turned and mirrored views."""
    seen = to_rotation(np.array([(0, 0, -view.roll) for view in views])) @ rotations
    signs = np.array([(-1 if view.mirror else 1, 1, 1) for view in views])
    mirrored: Floats = signs[:, :, None] * seen * signs[:, None, :]
    return mirrored
