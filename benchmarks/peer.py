"""The pipeline that we compare with: YuNet finds faces, and opentrack's network reads their pose.

It is the most accurate open pipeline that we could run, set up as an expert would: one process a
core, JPEGs decoded at reduced scale, and detection at 640 px. One
JSON line a face goes to stdout, in the index's keys and angles.

python benchmarks/peer.py PHOTOS --yunet FILE --opentrack FILE
"""

import argparse
import json
from multiprocessing.pool import Pool
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from indexer.arrays import Floats, Pixels
from indexer.faces.runtime import open_session

DETECT_SIDE = 640
DECODE_SIDE = 960
CROP_SIDE = 129
STRIDES = (8, 16, 32)
REDUCED = {
    8: cv2.IMREAD_REDUCED_COLOR_8,
    4: cv2.IMREAD_REDUCED_COLOR_4,
    2: cv2.IMREAD_REDUCED_COLOR_2,
    1: cv2.IMREAD_COLOR,
}
Square = tuple[float, float, float]  # centre x, centre y, side


def decode(path: Path) -> tuple[Pixels, int]:
    """Return the upright BGR image and the factor by which it was reduced."""
    with Image.open(path) as header:
        long_side = max(header.size)
    factor = next(f for f in REDUCED if f == 1 or long_side / f >= DECODE_SIDE)
    return np.asarray(cv2.imread(str(path), REDUCED[factor])), factor


class Peer:
    def __init__(self, yunet: Path, opentrack: Path, threshold: float) -> None:
        self.detector = open_session(yunet)
        self.poser = open_session(opentrack)
        self.heads = [f"{kind}_{s}" for s in STRIDES for kind in ("cls", "obj", "bbox")]
        self.threshold = threshold

    def detect(self, bgr: Pixels) -> list[tuple[Floats, float]]:
        """Return (x, y, w, h) and a score for each face."""
        scale = min(1.0, DETECT_SIDE / max(bgr.shape[:2]))
        small = cv2.resize(bgr, None, fx=scale, fy=scale) if scale < 1 else bgr
        height, width = small.shape[:2]
        small = cv2.copyMakeBorder(small, 0, -height % 32, 0, -width % 32, cv2.BORDER_CONSTANT)
        outputs = self.detector.run(self.heads, {"input": cv2.dnn.blobFromImage(small)})
        boxes: list[Any] = []
        scores: list[float] = []
        for level, stride in enumerate(STRIDES):
            cls, obj, box = (o[0] for o in outputs[3 * level : 3 * level + 3])
            score = np.sqrt(cls[:, 0] * obj[:, 0])
            cells = np.flatnonzero(score >= self.threshold)
            row, column = np.divmod(cells, small.shape[1] // stride)
            centre = (np.stack([column, row], 1) + box[cells, :2]) * stride
            size = np.exp(box[cells, 2:]) * stride
            boxes += list(np.hstack([centre - size / 2, size]) / scale)
            scores += score[cells].tolist()
        return [(boxes[i], scores[i]) for i in cv2.dnn.NMSBoxes(boxes, scores, 0, 0.3)]

    def look(self, grey: Pixels, square: Square) -> tuple[Rotation, Square]:
        """Return the head's rotation (x right, y down, z away) and the network's own box."""
        x, y, side = square[0], square[1], square[2] * 1.05
        zoom = CROP_SIDE / side
        warp = np.array([[zoom, 0, (side / 2 - x) * zoom], [0, zoom, (side / 2 - y) * zoom]])
        crop = cv2.warpAffine(grey, warp, (CROP_SIDE, CROP_SIDE))
        bright = float(np.percentile(crop[::4, ::4], 90))
        gain = 0.45 / max(bright, 5) if bright < 127 else 1 / 255
        feed = {"x": (crop.astype(np.float32) * gain - 0.5)[None, None]}
        quat, box = self.poser.run(["quat", "box"], feed)
        left, top, right, bottom = box[0] * side / 2
        own = (x + (left + right) / 2, y + (top + bottom) / 2, max(right - left, bottom - top))
        return Rotation.from_quat(quat[0]), own

    def faces(self, path: Path) -> list[dict[str, Any]]:
        bgr, factor = decode(path)
        grey = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
        smallest = max(24 / factor, np.sqrt(grey.size) / 36)
        rows = []
        for box, score in self.detect(bgr):
            x, y, w, h = box
            if max(w, h) < smallest:
                continue
            _, square = self.look(grey, (x + w / 2, y + h / 2, max(w, h)))
            rotation, _ = self.look(grey, square)
            yaw, pitch, roll = rotation.as_euler("YXZ", degrees=True) * (-1, -1, 1)
            place = dict(zip("xywh", (box * factor).round(1).tolist(), strict=True))
            angles = {"yaw": yaw, "pitch": pitch, "roll": roll}
            rows.append({"path": str(path), **place, **angles, "score": score})
        return rows


peer: Peer


def start(yunet: Path, opentrack: Path, threshold: float) -> None:
    global peer
    cv2.setNumThreads(1)
    peer = Peer(yunet, opentrack, threshold)


def analyse(path: Path) -> list[dict[str, Any]]:
    return peer.faces(path)


def decode_only(path: Path) -> list[dict[str, Any]]:
    decode(path)
    return []


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--yunet", type=Path, required=True, help="yunet_n_dynamic.onnx")
    parser.add_argument(
        "--opentrack", type=Path, required=True, help="head-pose-0.4-small-int8.onnx"
    )
    parser.add_argument("--threshold", type=float, default=0.7, help="YuNet's lowest score")
    parser.add_argument("--workers", type=int, help="default: one a core")


def worker_pool(args: argparse.Namespace) -> Pool:
    return Pool(args.workers, start, (args.yunet, args.opentrack, args.threshold))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    add_options(parser)
    parser.add_argument("--decode-only", action="store_true", help="the floor: read and decode")
    args = parser.parse_args()
    paths = sorted(p for p in args.photos.rglob("*") if p.suffix.lower() in {".jpg", ".jpeg"})
    with worker_pool(args) as pool:
        for rows in pool.imap(decode_only if args.decode_only else analyse, paths, 8):
            for row in rows:
                print(json.dumps(row))


if __name__ == "__main__":
    main()
