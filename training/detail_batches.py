"""The detail net's batches: patches round eyes and mouths, and what is known of each."""

import math
from pathlib import Path

import numpy as np
from numpy.random import Generator

from indexer.arrays import Floats, Pixels
from indexer.faces import boxes
from indexer.faces.quality_nets import (
    FINE_PATCH_FACE,
    PATCH,
    PATCH_FACE,
    patch_centres,
)
from indexer.faces.view import View
from indexer.pose.convention import twist
from training.data import augment, blur, eyes, mesh
from training.data.faces import MESHES_FILE, Corpus
from training.data.scenes import weighted_draws
from training.label_quality import CLOSED_FOLDER, SHRUNK, Grades

# A batch has, in this order: patches of known blur; three patches of each of some faces whose blur
# WIDER grades; and eyes.
BLURRED, GRADED_FACES, EYES = 52, 10, 62
WIDE = PATCH + 20  # a patch is cut with a margin, so that blur has pixels to draw on
MAX_BLUR = 5.0
# The eyes' kinds, by their share: truly closed, shut by a warp, hidden; the rest are taken as open.
CLOSED, SHUT, HIDDEN = np.cumsum([0.24, 0.13, 0.13])
SHARES = {"fairface": 0.45, "wider": 0.3, "mtfl": 0.1, "cfp-frontal": 0.06, "helen": 0.04}
SHARES |= {"cfp-profile": 0.02, "afw": 0.015, "everyday": 0.015}
SHARP_SHARES = SHARES | {"fairface": 0.25, "helen": 0.15, "afw": 0.06}


class DetailBatches:
    def __init__(self, work: Path) -> None:
        self._corpus, self._grades = Corpus.load(work), Grades.load(work)
        self._closed = Corpus.load(work / CLOSED_FOLDER)
        self._meshes = np.load(work / MESHES_FILE, mmap_mode="r")
        corpus, grades = self._corpus, self._grades
        sides, posed = boxes.sides(corpus.boxes_xywh), np.isfinite(corpus.labels.angles[:, 0])
        bare = posed & (sides >= 56) & (grades.blur <= 0) & (grades.occlusion <= 0)
        bare &= ~grades.sunglasses
        meshed = bare & np.isfinite(self._meshes[:, 0, 0]) & (corpus.rotations[:, 2, 2] > 0.8)
        self._draw_sharp = weighted_draws(grades.sharp, corpus.sources, SHARP_SHARES)
        self._draw_graded = weighted_draws(posed * (sides >= 44) * (grades.blur >= 0))
        self._draw_open = weighted_draws(bare, corpus.sources, SHARES)
        self._draw_meshed = weighted_draws(meshed, corpus.sources, SHARES)
        self._draw_sunglasses = weighted_draws(grades.sunglasses & (sides >= 56))

    def __call__(self, rng: Generator) -> list[Floats]:
        """Patches; the first ones' log blur; the faces' grades; the eyes' open and visible."""
        known = [self._known_blur(rng, n) for n in self._draw_sharp(rng, BLURRED)]
        graded = self._draw_graded(rng, GRADED_FACES)
        real = [
            _centre(_view(rng, self._corpus, n, place).cut(self._corpus.photo_of(n)))
            for n in graded
            for place in range(3)
        ]
        seen = [self._eye(rng, known[n % BLURRED][0].T) for n in range(EYES)]
        patches = [*(patch for patch, _ in known), *real, *(patch for patch, _ in seen)]
        targets = [b for _, b in known], self._grades.blur[graded], [state for _, state in seen]
        return [
            np.stack([_centre(patch) for patch in patches]),
            *(np.array(target, np.float32) for target in targets),
        ]

    def _known_blur(self, rng: Generator, n: int) -> tuple[Pixels, float]:
        finest = min(float(boxes.sides(self._corpus.boxes_xywh[n])) / SHRUNK, FINE_PATCH_FACE)
        face = augment.log_uniform(rng, PATCH_FACE, finest) if rng.random() < 0.7 else PATCH_FACE
        view = _view(rng, self._corpus, n, int(rng.integers(3)), face)
        amount = blur.SHARP * (MAX_BLUR / blur.SHARP) ** max(rng.uniform(-0.15, 1), 0) ** 1.3
        patch = blur.blurred(rng, view.cut(self._corpus.photo_of(n)), amount)
        return blur.expose(rng, patch), math.log(amount)

    def _eye(self, rng: Generator, pattern: Pixels) -> tuple[Pixels, tuple[float, float]]:
        """A patch; whether its eye is open, or NaN if it is hidden; and whether it is visible."""
        kind, corpus, state = rng.random(), self._corpus, (1.0, 1.0)
        real_lenses = SHUT <= kind < HIDDEN and rng.random() < 0.4 and self._grades.sunglasses.any()
        if kind < CLOSED:
            corpus, n = self._closed, int(rng.integers(len(self._closed.owners)))
        elif real_lenses:
            n = self._draw_sunglasses(rng, 1)[0]
        else:
            n = (self._draw_meshed if kind < SHUT else self._draw_open)(rng, 1)[0]
        eye = int(rng.integers(2))
        view = _view(rng, corpus, n, eye)
        patch = view.cut(corpus.photo_of(n))
        if kind < SHUT:
            state = 0.0, 1.0
            if kind >= CLOSED:
                face = view.from_photo(mesh.in_photo(self._meshes[n], corpus.boxes_xywh[n])[:, :2])
                patch = eyes.shut(rng, patch, *(face[lid] for lid in eyes.LIDS[eye]))
        elif kind < HIDDEN:
            state = math.nan, 0.0
            if not real_lenses and rng.random() < 0.6:
                both = view.from_photo(corpus.labels.points_xy[n, :2])
                patch = eyes.wear_sunglasses(rng, patch, both, PATCH_FACE, pattern)
            elif not real_lenses:  # anything but an eye
                x, y = (
                    corpus.boxes_xywh[n, 2:] * rng.uniform(0.3, 0.8, 2) * (rng.choice((-1, 1)), -1)
                )
                patch = view._replace(x=view.x + x, y=view.y + y).cut(corpus.photo_of(n))
        if rng.random() < 0.35:
            patch = blur.blurred(rng, patch, rng.uniform(0.6, 1.4))
        return blur.expose(rng, patch) if rng.random() < 0.5 else patch, state


def _view(rng: Generator, corpus: Corpus, n: int, place: int, face: float = PATCH_FACE) -> View:
    """A view of an eye or the lips (`place` 0 to 2), placed as roughly as a scan places it."""
    side = float(boxes.sides(corpus.boxes_xywh[n]))
    centres = patch_centres(corpus.labels.points_xy[[n]], corpus.rotations[[n]])
    x, y = centres[0, place] + rng.normal(0, 0.018 * side, 2)
    roll = float(twist(corpus.rotations[n])) + rng.normal(0, 5)
    zoom = face / side * math.exp(rng.normal(0, 0.08))
    return View(x, y, zoom, WIDE, WIDE, roll, rng.random() < 0.5)


def _centre(patch: Pixels) -> Pixels:
    margin = (len(patch) - PATCH) // 2
    return patch[margin : margin + PATCH, margin : margin + PATCH]
