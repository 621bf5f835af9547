"""Command: train `landmarks.onnx`."""

import math
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from indexer.arrays import Floats, Pixels
from indexer.faces import boxes
from indexer.faces.landmark_net import CROP, FACE, OUTPUTS
from indexer.faces.view import View
from indexer.pose.convention import twist
from indexer.shape_fit.landmarks import COUNT, MIRRORED
from training.command import WORK, Device, Freeze, Out, Seed, Start, Steps, Work, run
from training.crop_batches import rarity
from training.crop_net import CropNet
from training.data import augment, hard_cases
from training.data.faces import Corpus
from training.data.scenes import weighted_draws
from training.face import FaceNetModule
from training.label_landmarks import LANDMARKS_FILE, load_landmarks
from training.loop import Schedule
from training.recipe import Recipe, build

BATCH = 64
SHARES = {"fairface": 0.42, "wider": 0.28, "mtfl": 0.1, "cfp-profile": 0.07, "helen": 0.05}
SHARES |= {"afw": 0.04, "everyday": 0.02, "cfp-frontal": 0.02}
COVERED, BACKLIT = np.cumsum([0.1, 0.04])  # shares of the crops
USUAL_ERROR = 0.03  # in box sides


class LandmarkNetModule(CropNet):
    """The face net's layers, with a head for the points."""

    outputs, side = OUTPUTS, CROP

    def __init__(self) -> None:
        face_net = FaceNetModule()
        super().__init__(face_net.body, face_net.head.in_channels, 3 * COUNT)
        self.head.bias = nn.Parameter(torch.zeros(3 * COUNT))
        self.head.bias.data[2 * COUNT :] = math.log(USUAL_ERROR)

    def forward(self, grey: Tensor) -> tuple[Tensor, Tensor]:
        given = self.numbers(grey)
        return given[:, : 2 * COUNT].reshape(-1, COUNT, 2) / 4, given[:, 2 * COUNT :]


class LandmarkBatches:
    def __init__(self, work: Path) -> None:
        self._corpus, self._labels = Corpus.load(work), load_landmarks(work)
        sizes = boxes.sides(self._corpus.boxes_xywh).clip(max=1.25 * FACE) ** 2
        weights = self._labels.trust.any(axis=1) * sizes * rarity(self._corpus.labels.angles) ** 0.4
        self._draw = weighted_draws(weights, self._corpus.sources, SHARES)

    def __call__(self, rng: Generator) -> list[Floats]:
        """Crops, their landmarks as the net gives them, and the trust in each."""
        samples = [self._sample(rng, n) for n in self._draw(rng, BATCH)]
        return [np.stack(part) for part in zip(*samples, strict=True)]

    def _sample(self, rng: Generator, n: int) -> tuple[Pixels, Floats, Floats]:
        box, mirror = self._corpus.boxes_xywh[n], rng.random() < 0.5
        x, y = boxes.centres(box) + rng.normal(0, 0.03, 2) * boxes.sides(box)
        zoom = FACE / float(boxes.sides(box)) * math.exp(rng.normal(0, 0.05))
        roll = float(twist(self._corpus.rotations[n])) + rng.normal(0, 4)
        view, case = View(x, y, zoom, CROP, CROP, roll, mirror), rng.random()
        crop = view.cut(self._corpus.photo_of(n))
        if case < COVERED:
            augment.cover(rng, crop, crop[::-1].T.copy())
        elif case < BACKLIT:
            crop = hard_cases.backlight(rng, crop, augment.view_boxes(view, box)[None])
        order = MIRRORED if mirror else np.arange(COUNT)
        points = (view.from_photo(self._labels.points_xy[n, order]) - CROP / 2) / FACE
        crop = augment.degrade(rng, crop, blurred=0.12, max_blur=1.8)
        return crop, points.astype(np.float32), self._labels.trust[n, order]


def loss(points: Tensor, errors: Tensor, true_points: Tensor, trust: Tensor) -> dict[str, Tensor]:
    distance = ((points - true_points).square().sum(dim=2) + 1e-8).sqrt()
    # A normal error of deviation s along each axis has a mean length of 1.25 s.
    surprise = distance.detach() / 1.25 * torch.exp(-errors) + errors
    return {"points": 30 * (distance * trust).mean(), "errors": 0.1 * surprise.mean()}


def train_landmark_net(
    out: Out,
    start: Start = None,
    freeze: Freeze = 0,
    work: Work = WORK,
    steps: Steps = 10_000,
    seed: Seed = 0,
    device: Device = None,
) -> None:
    """Train the landmark net on what `training.label_landmarks` gathered."""
    torch.manual_seed(seed)
    schedule = Schedule(steps, seed, 2.5e-3)
    recipe = Recipe("landmarks", LandmarkBatches(work), loss, schedule, [work / LANDMARKS_FILE])
    net = LandmarkNetModule().freeze(freeze)
    build(net, recipe, start and start / "landmarks.onnx", out, work, device)


if __name__ == "__main__":
    run(train_landmark_net)
