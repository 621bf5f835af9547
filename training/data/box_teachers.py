"""Public networks that say where the faces are in training photos. Neither is shipped."""

import itertools
from pathlib import Path

import cv2
import numpy as np
import torch
from safetensors.torch import load_file
from torchvision.models import resnet18

from indexer.arrays import Floats, Pixels
from indexer.faces import boxes
from indexer.faces.runtime import open_session
from indexer.faces.view import View


class BoxTeacher:
    """YuNet."""

    STRIDES = (8, 16, 32)
    MARGIN = 32  # without one, it misses a face that fills the frame

    def __init__(self, weights: Path) -> None:
        self._session = open_session(weights)

    def detect(self, rgb: Pixels, long_side: int, min_score: float) -> tuple[Floats, Floats]:
        """Boxes (n, 4) and scores (n,), best first, with the photo seen at `long_side` pixels."""
        height, width = rgb.shape[:2]
        zoom = long_side / max(height, width)
        columns, rows = (-(-round(n * zoom + self.MARGIN) // 32) * 32 for n in (width, height))
        view = View(width / 2, height / 2, zoom, columns, rows)
        found, scores = self._look(rgb, view, min_score)
        kept = list(cv2.dnn.NMSBoxes(found.tolist(), scores.tolist(), 0, 0.3))
        return found[kept], scores[kept]

    def _look(self, rgb: Pixels, view: View, min_score: float) -> list[Floats]:
        """The box and the score of each cell that sees a face."""
        feed = {"input": cv2.dnn.blobFromImage(view.cut(rgb), swapRB=True)}
        heads = ("cls", "obj", "bbox")
        outputs = iter(self._session.run([f"{h}_{s}" for s in self.STRIDES for h in heads], feed))
        levels = []
        for stride in self.STRIDES:
            kind, presence, box = (output[0] for output in itertools.islice(outputs, 3))
            score = np.sqrt(kind[:, 0] * presence[:, 0])
            cells = np.flatnonzero(score >= min_score)
            corners = np.stack(np.divmod(cells, view.width // stride)[::-1], axis=1)
            centres = view.to_photo((corners + box[cells, :2]) * stride)
            found = boxes.around(centres, np.exp(box[cells, 2:]) * stride / view.zoom)
            levels.append((found, score[cells]))
        return [np.concatenate(part) for part in zip(*levels, strict=True)]


class AnimalTeacher:
    """An ImageNet ResNet-18, which tells the animals among YuNet's faces."""

    ANIMALS = slice(8, 398)  # leaves out the fish, which ImageNet shows with their anglers
    DOGS_AND_CATS = slice(151, 294)
    SIDE = 128

    def __init__(self, weights: Path) -> None:
        self._net = resnet18().eval()
        self._net.load_state_dict(load_file(weights))

    @torch.inference_mode()
    def chances(self, rgb: Pixels, boxes_xywh: Floats, classes: slice, context: float) -> Floats:
        """For each box, the chance that a crop `context` times its size shows one of `classes`."""
        if not len(boxes_xywh):
            return np.empty(0)
        crops = [
            View(x, y, self.SIDE / (context * side), self.SIDE, self.SIDE).cut(rgb)
            for (x, y), side in zip(boxes.centres(boxes_xywh), boxes.sides(boxes_xywh), strict=True)
        ]
        standard = (np.stack(crops) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
        given = self._net(torch.from_numpy(standard).float().permute(0, 3, 1, 2)).softmax(1)
        return np.asarray(given[:, classes].sum(1))
