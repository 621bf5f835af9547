"""Reads WIDER FACE's boxes, and says which photos are kept for measuring."""

from pathlib import Path

import numpy as np

from indexer.arrays import Floats
from indexer.errors import UsageError


def read_labels(file: Path) -> dict[str, Floats]:
    """Each photo's (n, 4) xywh boxes, in the file's order.

    Takes WIDER's own `wider_face_val_bbx_gt.txt`, and SCRFD's `labelv2.txt`, which has corners.
    """
    rows: dict[str, list[list[float]]] = {}
    boxes: list[list[float]] = []
    corners = False
    for number, line in enumerate(file.read_text("utf-8-sig", "replace").splitlines(), 1):
        words = line.split()
        if name := next((word for word in words if word.endswith(".jpg")), None):
            boxes = rows[name] = []
            corners = words[0] == "#"
        elif len(words) >= 4:
            try:
                x, y, a, b = map(float, words[:4])
            except ValueError:
                raise UsageError(f"{file}, line {number}, is not a box: {line}") from None
            boxes.append([x, y, a - x, b - y] if corners else [x, y, a, b])
    return {name: np.array(found).reshape(-1, 4) for name, found in rows.items()}


def read_val(folder: Path) -> tuple[dict[Path, Floats], dict[Path, Floats]]:
    """WIDER val's 1st, 4th, 7th ... photo, which are for measuring; and the rest."""
    names = ("labelv2.txt", "wider_face_val_bbx_gt.txt")
    file = next((file for name in names for file in sorted(folder.rglob(name))), None)
    if file is None:
        raise UsageError(f"{folder} holds neither {' nor '.join(names)}, so it is not WIDER val.")
    places = (folder / "WIDER_val" / "images", folder / "images")
    images = next((place for place in places if place.is_dir()), folder)
    photos = [(images / name, boxes) for name, boxes in read_labels(file).items()]
    return dict(photos[::3]), dict(photo for n, photo in enumerate(photos) if n % 3)
