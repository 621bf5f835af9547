"""The records that cross from one part of the package to another."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import NamedTuple, TypeAlias

StrPath: TypeAlias = str | PathLike[str]
Point: TypeAlias = tuple[float, float]


class Points(NamedTuple):
    """Each is (x, y), in pixels. Right and left are the subject's. Hidden points are estimates."""

    right_eye: Point
    left_eye: Point
    nose: Point
    right_mouth_corner: Point
    left_mouth_corner: Point
    mouth: Point  # the front of the lips

    @classmethod
    def of(cls, pairs: Iterable[Sequence[float]]) -> "Points":
        return cls(*((x, y) for x, y in pairs))


@dataclass(frozen=True)
class Pose:
    """A head's angles in degrees, with the signs of `Face`."""

    yaw: float
    pitch: float
    roll: float
    residual: float  # how far the fitted shape is from the points, in their unit


@dataclass(frozen=True)
class Face:
    """A box in pixels of the upright, full-size photo, and angles in degrees.

    Yaw is positive when the nose points to the image's right, pitch when it points up, and roll
    when the head tilts clockwise. An angle is None where the method can't read it.
    """

    x: int
    y: int
    w: int
    h: int
    yaw: float | None
    pitch: float | None
    roll: float | None
    uncertainty: float | None  # two thirds of the rotations are off by less than this
    method: str
    score: float  # how sure it is that this is a face, from 0 to 1
    points: Points | None
    residual: float | None = None  # how far the fitted shape is from the points, in pixels


@dataclass(frozen=True, kw_only=True)
class IndexedFace(Face):
    path: Path
    mirrored: bool = False  # it is the face's mirror image that matches the query
    distance: float | None = None  # degrees from the pose that was asked for
    # These tell rows apart within one index, and change when a photo is indexed again.
    id: int = field(default=0, compare=False, repr=False)
    photo_id: int = field(default=0, compare=False, repr=False)
    digest: bytes | None = field(default=None, compare=False, repr=False)  # of the photo's file


@dataclass(frozen=True)
class Analysis:
    """What was found in one photo."""

    width: int
    height: int
    faces: tuple[Face, ...]
    digest: bytes | None = None  # of the file
    flaw: str | None = None  # damage that did not stop the analysis


@dataclass(frozen=True)
class Problem:
    """A file or a folder that could not be read."""

    path: Path
    cause: str
    retryable: bool = False  # the fault is not in the file's content, so the next scan tries again


@dataclass(slots=True)
class PhotoFile:
    """A file as a walk saw it. While all three stay the same, it counts as unchanged."""

    path: str
    size: int
    stamp: int  # made of its times of change


@dataclass(frozen=True)
class Recipe:
    """All that decides a photo's rows, besides the photo."""

    method: str
    models: str  # JSON: each file's name and SHA-256
    settings: str  # JSON
