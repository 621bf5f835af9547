"""Command: train `occlusion.onnx`."""

import math
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from indexer.arrays import Floats, Pixels
from indexer.faces import boxes
from indexer.faces.quality_nets import OCCLUSION_CROP, OCCLUSION_FACE, OCCLUSION_OUTPUTS
from indexer.faces.view import View
from indexer.pose.convention import Z, about, twist
from training.command import WORK, Device, Out, Seed, Steps, Weights, Work, run
from training.confirmer import ConfirmerNet
from training.crop_batches import NOSE
from training.crop_net import CropNet
from training.data import augment, eyes, hard_cases
from training.data.faces import Corpus, label_files
from training.data.scenes import weighted_draws
from training.label_quality import GRADES_FILE, Grades
from training.loop import Schedule
from training.recipe import Recipe, build
from training.warm_start import warm_start

BATCH = 96
SHARES = {"wider": 0.68, "fairface": 0.2, "cfp-profile": 0.06, "mtfl": 0.04, "helen": 0.02}
# The share of a face that is taken to be hidden: at each of WIDER's grades, and by two things.
GRADES, SUNGLASSES, MASK = (0, 0.25, 0.6), 0.25, 0.45
# The shares of the whole faces that get sunglasses, a mask, something in front, or backlight.
WITH_SUNGLASSES, WITH_MASK, COVERED, BACKLIT = np.cumsum([0.04, 0.05, 0.16, 0.04])


class OcclusionNetModule(CropNet):
    """The screener's layers, with one output."""

    outputs, side = OCCLUSION_OUTPUTS, OCCLUSION_CROP

    def __init__(self, screener: ConfirmerNet) -> None:
        super().__init__(screener.body, screener.head.in_channels, 1)

    def forward(self, grey: Tensor) -> tuple[Tensor]:
        return (self.numbers(grey),)


class OcclusionBatches:
    def __init__(self, work: Path) -> None:
        self._corpus, self._grades = Corpus.load(work), Grades.load(work)
        sides = boxes.sides(self._corpus.boxes_xywh)
        weights = (sides.clip(max=56) - 22).clip(min=0) * np.isin(
            self._corpus.sources, list(SHARES)
        )
        self._draw = weighted_draws(weights, self._corpus.sources, SHARES)

    def __call__(self, rng: Generator) -> list[Floats]:
        """Crops, and the share of each face that is hidden."""
        crops, shares = zip(*(self._sample(rng, n) for n in self._draw(rng, BATCH)), strict=True)
        return [np.stack(crops), np.array(shares, np.float32)]

    def _sample(self, rng: Generator, n: int) -> tuple[Pixels, float]:
        corpus, box, side = self._corpus, self._corpus.boxes_xywh[n], OCCLUSION_FACE
        x, y = boxes.centres(box) + rng.normal(0, 0.04, 2) * boxes.sides(box)
        zoom = side / float(boxes.sides(box)) * math.exp(rng.normal(0, 0.07))
        roll = float(np.nan_to_num(twist(corpus.rotations[n]))) + rng.normal(0, 5)
        view = View(x, y, zoom, OCCLUSION_CROP, OCCLUSION_CROP, roll)
        crop, points = view.cut(corpus.photo_of(n)), view.from_photo(corpus.labels.points_xy[n])
        share = max(
            GRADES[max(self._grades.occlusion[n], 0)], SUNGLASSES * self._grades.sunglasses[n]
        )
        case = rng.random() if share == 0 and np.isfinite(points).all() else 1
        if case < WITH_SUNGLASSES:
            crop = eyes.wear_sunglasses(rng, crop, points[:2], side, self._thing(rng))
            share = SUNGLASSES
        elif case < WITH_MASK:
            rotation = about(Z, np.array(-roll)) @ corpus.rotations[n]
            crop = hard_cases.wear_mask(rng, crop, points[NOSE], side, rotation, self._thing(rng))
            share = MASK
        elif case < COVERED:
            crop, share = _cover(rng, crop, augment.view_boxes(view, box), self._thing(rng))
        elif case < BACKLIT:
            crop = hard_cases.backlight(rng, crop, augment.view_boxes(view, box)[None])
        crop = augment.degrade(rng, crop, blurred=0.2, max_blur=1.3)
        return crop[:, :: rng.choice((1, -1))], share

    def _thing(self, rng: Generator) -> Pixels:
        """A piece of some photo, from near a face: hair, a hand, clothes or another head."""
        n = self._draw(rng, 1)[0]
        box = self._corpus.boxes_xywh[n]
        moved = box + np.r_[rng.normal((0, 0.6), 0.9) * box[2:], 0, 0]
        view = View.of_box(moved, OCCLUSION_FACE, OCCLUSION_CROP, rng.uniform(0, 360))
        return view.cut(self._corpus.photo_of(n))


def _cover(rng: Generator, crop: Pixels, box_xywh: Floats, thing: Pixels) -> tuple[Pixels, float]:
    """Put an oval of `thing` somewhere on or by the face. Also returns the share that it hides."""
    face, front = np.zeros_like(crop), np.zeros_like(crop)
    centre, size = boxes.centres(box_xywh), box_xywh[2:]
    cv2.ellipse(face, (tuple(centre), tuple(size), 0), (1,), -1)
    place, axes = centre + rng.normal((0, 0.15), 0.4) * size, rng.uniform(0.3, 1.3, 2) * size.max()
    cv2.ellipse(front, (tuple(place), tuple(axes), rng.uniform(0, 180)), (255,), -1)
    cover = cv2.GaussianBlur(front, (0, 0), rng.uniform(0.5, 1.2)) / 255
    share = float((cover * face).sum() / max(face.sum(), 1))
    return (crop + cover * (thing.astype(float) - crop)).astype(np.uint8), share


def loss(logit: Tensor, share: Tensor) -> dict[str, Tensor]:
    return {"hidden": binary_cross_entropy_with_logits(logit[:, 0], share)}


def train_occlusion_net(
    screener: Weights,
    out: Out,
    work: Work = WORK,
    steps: Steps = 7_000,
    seed: Seed = 0,
    device: Device = None,
) -> None:
    """Train the net that says how much of a face is hidden, from the screener's layers."""
    torch.manual_seed(seed)
    batches, start = OcclusionBatches(work), ConfirmerNet()
    warm_start(start, screener, batches)
    inputs = [*label_files(work), work / GRADES_FILE, screener]
    schedule = Schedule(steps, seed, 1.2e-3, decay_share=0.9)
    recipe = Recipe("occlusion", batches, loss, schedule, inputs)
    build(OcclusionNetModule(start), recipe, None, out, work, device)


if __name__ == "__main__":
    run(train_occlusion_net)
