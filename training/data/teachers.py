"""Public networks that label training data. None is shipped, or needed to scan."""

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
from indexer.pose.convention import to_angles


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
        found, scores, _ = self._look(rgb, view, min_score)
        kept = list(cv2.dnn.NMSBoxes(found.tolist(), scores.tolist(), 0, 0.3))
        return found[kept], scores[kept]

    def points(self, rgb: Pixels, box_xywh: Floats) -> Floats:
        """A face's (5, 2) points: the mean over the cells that see it, plain and mirrored."""
        (x, y), zoom = boxes.centres(box_xywh), 84 / float(boxes.sides(box_xywh))
        seen = []
        for order in ([0, 1, 2, 3, 4], [1, 0, 2, 4, 3]):
            found, _, points = self._look(
                rgb, View(x, y, zoom, 128, 128, mirror=order[0] == 1), 0.6
            )
            same = boxes.iou(box_xywh[None], found)[0] > 0.5
            seen.append(points[same].mean(axis=0)[order] if same.any() else np.full((5, 2), np.nan))
        return (seen[0] + seen[1]) / 2

    def _look(self, rgb: Pixels, view: View, min_score: float) -> list[Floats]:
        """The box, the score and the five points of each cell that sees a face."""
        feed = {"input": cv2.dnn.blobFromImage(view.cut(rgb), swapRB=True)}
        heads = ("cls", "obj", "bbox", "kps")
        outputs = iter(self._session.run([f"{h}_{s}" for s in self.STRIDES for h in heads], feed))
        levels = []
        for stride in self.STRIDES:
            kind, presence, box, points = (output[0] for output in itertools.islice(outputs, 4))
            score = np.sqrt(kind[:, 0] * presence[:, 0])
            cells = np.flatnonzero(score >= min_score)
            corners = np.stack(np.divmod(cells, view.width // stride)[::-1], axis=1)
            centres = view.to_photo((corners + box[cells, :2]) * stride)
            found = boxes.around(centres, np.exp(box[cells, 2:]) * stride / view.zoom)
            places = view.to_photo((corners[:, None] + points[cells].reshape(-1, 5, 2)) * stride)
            levels.append((found, score[cells], places))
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


class PoseTeacher:
    """opentrack's head pose network."""

    SIDE = 129
    MAX_DISAGREEMENT = 20.0  # degrees between a crop's reading and its mirror image's

    def __init__(self, weights: Path) -> None:
        self._session = open_session(weights)

    def angles(self, grey: Pixels, box_xywh: Floats) -> Floats:
        """Yaw, pitch and roll; NaN where the teacher contradicts itself."""
        _, own_box = self._look(grey, box_xywh, mirror=False)
        plain, _ = self._look(grey, own_box, mirror=False)
        mirrored, _ = self._look(grey, own_box, mirror=True)
        agreement = float(plain @ mirrored)
        if np.degrees(2 * np.arccos(min(abs(agreement), 1))) > self.MAX_DISAGREEMENT:
            return np.full(3, np.nan)
        mean = plain + np.sign(agreement) * mirrored
        axis_length = max(float(np.linalg.norm(mean[:3])), 1e-9)
        vector = mean[:3] / axis_length * 2 * np.arctan2(axis_length, mean[3])
        return to_angles(cv2.Rodrigues(vector)[0])

    def _look(self, grey: Pixels, box_xywh: Floats, mirror: bool) -> tuple[Floats, Floats]:
        """The head's quaternion (x, y, z, w), and the box that the network would draw."""
        x, y = boxes.centres(box_xywh)
        zoom = self.SIDE / (1.05 * max(*box_xywh[2:], 1))
        view = View(x, y, zoom, self.SIDE, self.SIDE, mirror=mirror)
        crop = view.cut(grey)
        bright = float(np.percentile(crop[::4, ::4], 90))
        gain = 0.45 / max(bright, 5) if bright < 127 else 1 / 255
        feed = {"x": (crop.astype(np.float32) * gain - 0.5)[None, None]}
        quaternion, corners = self._session.run(["quat", "box"], feed)
        own_box = boxes.bounding(view.to_photo((corners.reshape(2, 2) + 1) * self.SIDE / 2))
        return quaternion[0].astype(float) * ((1, -1, -1, 1) if mirror else 1), own_box
