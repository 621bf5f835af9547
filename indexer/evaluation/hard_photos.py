"""Makes portraits of known pose hard in the ways that real photos are. For measuring only."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from indexer.arrays import Floats, Pixels
from indexer.faces import boxes
from indexer.pose.convention import Z, about

GAMMA = 2.2  # from levels to light
MASK_BGR = (225, 195, 150)
CLOSE_UP_SIDE = 900
CROWD_FACES = 50


@dataclass(frozen=True)
class KnownFace:
    landmarks_xy: Floats  # (68, 2)
    rotation: Floats


@dataclass(frozen=True)
class Picture:
    bgr: Pixels
    faces: list[KnownFace]


def turned(bgr: Pixels, face: KnownFace, clockwise: float) -> Picture:
    """With no orientation tag, as a scanner leaves it."""
    side = len(bgr)
    warp = cv2.getRotationMatrix2D((side / 2, side / 2), -clockwise, 1)
    landmarks = face.landmarks_xy @ warp[:, :2].T + warp[:, 2]
    return Picture(
        cv2.warpAffine(bgr, warp, (side, side), flags=cv2.INTER_CUBIC),
        [KnownFace(landmarks, about(Z, np.array(clockwise)) @ face.rotation)],
    )


def backlit(bgr: Pixels, face: KnownFace, stops: float) -> Picture:
    """A dim person, with a little flare, before a blown-out background."""
    box = boxes.bounding(face.landmarks_xy)
    (x, y), size = boxes.centres(box), boxes.sides(box)
    outline = np.zeros(bgr.shape[:2], np.float32)
    for down, wide, tall in (-0.15, 0.65, 0.85), (1.5, 1.3, 1):
        centre, radii = (int(x), int(y + down * size)), (int(wide * size), int(tall * size))
        cv2.ellipse(outline, centre, radii, 0, 0, 360, (1,), -1)
    person, light = cv2.GaussianBlur(outline, (0, 0), 3)[..., None], (bgr / 255) ** GAMMA
    light = person * (light / 2**stops + 0.004) + (1 - person) * (0.7 + light)
    return Picture((light.clip(0, 1) ** (1 / GAMMA) * 255).round().astype(np.uint8), [face])


def masked(bgr: Pixels, face: KnownFace) -> Picture:
    """From the bridge of the nose to the jaw."""
    outline = cv2.convexHull(face.landmarks_xy[np.r_[2:15, 28:36]].astype(np.int32))
    return Picture(cv2.fillConvexPoly(bgr.copy(), outline, MASK_BGR, cv2.LINE_AA), [face])


def close_up(bgr: Pixels, face: KnownFace) -> Picture:
    """From the brows to the lips."""
    inner, side = boxes.bounding(face.landmarks_xy[17:]), CLOSE_UP_SIDE
    zoom = side / boxes.sides(inner)
    warp = np.c_[np.eye(2) * zoom, side / 2 - boxes.centres(inner) * zoom]
    landmarks = (face.landmarks_xy * zoom + warp[:, 2]).clip(0, side)
    pixels = cv2.warpAffine(bgr, warp, (side, side), flags=cv2.INTER_CUBIC)
    return Picture(pixels, [replace(face, landmarks_xy=landmarks)])


def crowd(portraits: list[Picture], width: int, height: int, face_height: int) -> Picture:
    """Rows of faces, each `face_height` pixels from the brows to the chin, in one frame."""
    frame, placed, step = np.full((height, width, 3), 120, np.uint8), [], 3 * face_height
    for n, portrait in enumerate(portraits):
        (face,), (row, column) = portrait.faces, divmod(n, width // step)
        zoom = face_height / np.ptp(face.landmarks_xy[:, 1])
        small = cv2.resize(portrait.bgr, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        small, x, y = small[:step, :step], column * step, row * step
        frame[y : y + small.shape[0], x : x + small.shape[1]] = small
        placed.append(replace(face, landmarks_xy=face.landmarks_xy * zoom + (x, y)))
    return Picture(frame, placed)


CHANGES: dict[str, Callable[[Pixels, KnownFace], Picture]] = {
    "untouched": lambda bgr, face: Picture(bgr, [face]),
    **{f"turned {n}°": partial(turned, clockwise=n) for n in (90, 135, 180, 270)},
    **{f"backlit, {n} stops": partial(backlit, stops=n) for n in (3, 5)},
    "masked": masked,
    "close-up": close_up,
}
CROWDS = {
    "24-megapixel crowd": partial(crowd, width=6000, height=4000, face_height=72),
    "album page": partial(crowd, width=2480, height=3508, face_height=44),
    "small faces in a small photo": partial(crowd, width=720, height=540, face_height=24),
}


def hard_pictures(portraits: list[Picture]) -> Iterator[tuple[str, Picture]]:
    """Each kind's name, with each of its pictures. A portrait is square, and has one face."""
    for kind, change in CHANGES.items():
        for portrait in portraits:
            yield kind, change(portrait.bgr, portrait.faces[0])
    for kind, gather in CROWDS.items():
        for start in range(0, len(portraits), CROWD_FACES):
            yield kind, gather(portraits[start : start + CROWD_FACES])
