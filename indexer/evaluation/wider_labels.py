"""Reads WIDER FACE's boxes, and says which photos are kept for measuring."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from indexer.arrays import Floats, Mask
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


@dataclass(frozen=True)
class Annotations:
    """One row for each labelled face of a photo. A grade is 0 for none, 1 for some, 2 for heavy."""

    boxes_xywh: Floats
    valid: Mask
    blur: Floats
    occlusion: Floats


def read_annotations(folder: Path, split: str) -> dict[str, Annotations]:
    """By each photo's `event/name.jpg`, for the split "train" or "val"."""
    name = f"wider_face_{split}.mat"
    file = next(iter(sorted(folder.rglob(name))), None)
    if file is None:
        raise UsageError(f"{folder} holds no {name}, which has WIDER's blur and occlusion labels.")
    keys = ("file", "face_bbx", "invalid_label", "blur_label", "occlusion_label")
    labels, photos = loadmat(file), {}
    for n, event in enumerate(labels["event_list"][:, 0]):
        columns = (labels[f"{key}_list"][n, 0][:, 0] for key in keys)
        for photo, found, invalid, blur, occlusion in zip(*columns, strict=True):
            photos[f"{event[0]}/{photo[0]}.jpg"] = Annotations(
                found.astype(float), invalid[:, 0] == 0, blur[:, 0], occlusion[:, 0]
            )
    return photos


def label_name(photo: Path) -> str:
    """The name that the label files give a photo."""
    return f"{photo.parent.name}/{photo.name}"
