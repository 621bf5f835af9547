"""The detector's batches: crops of scenes, and what each cell of each grid should say."""

import numpy as np
from numpy.random import Generator

from indexer.arrays import Floats, Pixels
from indexer.faces import boxes
from indexer.faces.detector import STRIDES, UNIT
from indexer.faces.view import View
from training.data import augment, hard_cases
from training.data.scenes import Scene, weighted_draws

SIDE = 160
BATCH = 40
# How often each source is drawn from. WIDER alone has boxes drawn by people, hard faces included.
SHARES = {
    "wider": 0.57,
    "everyday": 0.12,
    "animals": 0.04,
    "pitched": 0.06,
    "fairface": 0.09,
    "cfp-profile": 0.03,
    "cfp-frontal": 0.01,
    "mtfl": 0.04,
    "helen": 0.02,
    "afw": 0.02,
}
SIZES = ((10, 36), (30, 128))  # the faces that each grid must find, in pixels
SIZE_SLACK = (
    1.35  # a face this near to a grid's sizes is neither demanded of it nor held against it
)
CROWDS = ("wider", "everyday")  # the sources whose faces are of any size
CLOSE_UP, BACKLIT = 0.22, 0.05  # shares of the portraits, and of all crops
FACE, OTHER, EITHER = 1, 0, -1


class DetectorBatches:
    def __init__(self, scenes: list[Scene], photos: list[Pixels]) -> None:
        self._scenes, self._photos = scenes, photos
        # A crowd is drawn more often than a portrait, though not in proportion to its faces.
        weights = np.array(
            [(1 + (boxes.sides(s.faces) > 12).sum()) ** 0.5 + 2 * len(s.non_faces) for s in scenes]
        )
        self._draw = weighted_draws(weights, [scene.source for scene in scenes], SHARES)

    def __call__(self, rng: Generator) -> list[Floats]:
        samples = [_sample(rng, self._scenes[n], self._photos[n]) for n in self._draw(rng, BATCH)]
        return [np.stack(part) for part in zip(*samples, strict=True)]


def _sample(rng: Generator, scene: Scene, photo: Pixels) -> list[Floats]:
    view = _random_view(rng, scene, photo)
    faces, unsure = (augment.view_boxes(view, found) for found in (scene.faces, scene.unsure))
    if scene.source not in CROWDS and len(faces) == 1 and rng.random() < CLOSE_UP:
        photo, view = hard_cases.close_up(rng, photo, view, scene.faces[0])
    crop = view.cut(photo)
    if rng.random() < 0.3:
        crop = augment.frame(rng, crop, view, photo.shape)
    grids = [_targets(faces, unsure, *level) for level in zip(STRIDES, SIZES, strict=True)]
    if rng.random() < BACKLIT:
        in_view = (abs(boxes.centres(faces) - SIDE / 2) < SIDE).all(axis=1)
        return [hard_cases.backlight(rng, crop, faces[in_view][:30]), *grids]
    return [augment.degrade(rng, crop, blurred=0.1, max_blur=1.0), *grids]


def _random_view(rng: Generator, scene: Scene, photo: Pixels) -> View:
    subjects = np.concatenate([scene.faces, scene.non_faces])
    subjects = subjects[boxes.sides(subjects) > 12]
    crowd = scene.source in CROWDS
    if len(subjects) and (not crowd or rng.random() < 0.75):
        box = subjects[rng.integers(len(subjects))]
        side = float(boxes.sides(box))
        # Seldom enlarged by much, or blur would come to mean a face.
        largest = min(124, side * 1.5) if rng.random() < 0.9 else min(124, side * 3)
        size = augment.log_uniform(rng, 10 if crowd else min(20, largest), largest)
        if crowd and rng.random() < 0.3:
            size = largest * rng.uniform(0.7, 1)
        zoom = size / side
        centre = boxes.centres(box) + rng.uniform(-0.5, 0.5, 2) * (SIDE - 0.8 * size) / zoom
    else:
        zoom = augment.log_uniform(rng, 130, 750) / np.sqrt(photo.size)
        zoom = min(zoom, 1.5)
        centre = rng.random(2) * photo.shape[::-1]
    # Keep the view on the photo where it fits, so that little of a batch is padding.
    slack = abs(np.array(photo.shape[::-1]) - SIDE / zoom) / 2 + 8 / zoom
    middle = np.array(photo.shape[::-1]) / 2
    x, y = centre.clip(middle - slack, middle + slack)
    roll = augment.random_roll(rng, 0.08, any_roll=0.14 if crowd else 0.5)
    return View(x, y, zoom, SIDE, SIDE, roll, rng.random() < 0.5)


def _targets(faces: Floats, unsure: Floats, stride: int, sizes: tuple[int, int]) -> Floats:
    """(6, rows, columns): each cell's class, its box as the net gives it, and that box's weight."""
    count = SIDE // stride
    targets = np.zeros((6, count * count), np.float32)
    found = np.concatenate([faces, unsure])
    side, centre = boxes.sides(found), boxes.centres(found)
    fits = (side > sizes[0] / SIZE_SLACK) & (side < sizes[1] * SIZE_SLACK)
    fits &= (abs(centre - SIDE / 2) < SIDE / 2 + side[:, None] / 2).all(axis=1)
    if fits.any():
        sure = (np.arange(len(found)) < len(faces))[fits]
        found, side, centre = found[fits], side[fits], centre[fits]
        demanded = sure & (side >= sizes[0]) & (side <= sizes[1])
        demanded &= (abs(centre - SIDE / 2) < SIDE / 2 - side[:, None] / 8).all(axis=1)
        cells = (np.indices((count, count))[::-1].reshape(2, -1).T + 0.5) * stride
        offsets = centre - cells[:, None]
        distances = np.hypot(offsets[..., 0], offsets[..., 1]) / np.maximum(0.8 * stride, side / 5)
        nearest, distance = distances.argmin(axis=1), distances.min(axis=1)
        near, on = distance < 1.7, distance < 1
        targets[0] = np.where(on & demanded[nearest], FACE, np.where(near, EITHER, OTHER))
        targets[1:3] = (centre[nearest] - cells).T / (UNIT * stride)
        targets[3:5] = np.log(np.maximum(found[nearest, 2:], 1).T / (UNIT * stride))
        targets[5] = sure[nearest] * np.where(on, 1, 0.3 * near)
    return targets.reshape(6, count, count)
