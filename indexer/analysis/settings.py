"""How photos are analysed: the method, its model files and the minimum face."""

import json
import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from indexer.errors import UsageError
from indexer.model_file import ModelFile, sha256
from indexer.paths import checked_path
from indexer.records import Recipe, StrPath
from indexer.shipped import shipped

Method: TypeAlias = Literal["net", "pso", "triangle"]
DEFAULT_METHOD: Method = "net"
# The files that every method uses; and each method's own, in the order that its class takes them.
COMMON_FILES = (
    "detector.onnx",
    "screener.onnx",
    "confirmer.onnx",
    "face.onnx",
    "detail.onnx",
    "occlusion.onnx",
)
METHOD_FILES = {
    "net": (),
    "pso": ("landmarks.onnx", "shape.npz"),
    "triangle": ("skin.npy", "eye.onnx", "mouth.onnx"),
}
MODEL_FILES = {method: COMMON_FILES + own for method, own in METHOD_FILES.items()}
# Raise this when a change to the code changes what is stored. Scans then analyse every photo again.
ANALYSIS_VERSION = 5
VIDEO_VERSION = 1  # the same, for a change that touches only videos
EVERY_RANGE = 0.001, 10**6  # seconds
SMALLEST_MIN_FACE = 12
# By default, the smallest face wanted is a 36th of the root of the photo's area, but no less and no
# more than these many pixels. Past 24 megapixels it grows again, which bounds the detector's work.
FACES_ACROSS, DEFAULT_MIN_FACES, MAX_FACES_ACROSS = 36, (24, 36), 136
QUICK_LOOK = 5 / 3  # the first look at a large photo is for faces this many times the smallest


@dataclass(frozen=True)
class Settings:
    method: Method
    min_face: float | None
    models: tuple[ModelFile, ...]
    overrides: tuple[str | None, str | None]  # the folder of models and the shape model, if given
    every: float | None = None  # seconds between a video's frames; by default, key frames decide

    @classmethod
    def choose(
        cls,
        method: Method = DEFAULT_METHOD,
        min_face: float | None = None,
        models: StrPath | None = None,
        shape_model: StrPath | None = None,
        every: float | None = None,
    ) -> "Settings":
        """Check a user's choices. The folder `models` overrides the shipped files that it holds."""
        if method not in MODEL_FILES:
            raise UsageError(
                f"There is no method {method!r}. Choose from: {', '.join(MODEL_FILES)}."
            )
        if min_face is not None and not SMALLEST_MIN_FACE <= min_face < math.inf:
            raise UsageError(
                f"`min_face` must be {SMALLEST_MIN_FACE} pixels or more, not {min_face}."
            )
        if every is not None and not EVERY_RANGE[0] <= every <= EVERY_RANGE[1]:
            raise UsageError(f"`every` must be a number of seconds, 0.001 or more, not {every:g}.")
        names = MODEL_FILES[method]
        own = {} if models is None else _own_files(Path(checked_path(models)), method)
        if shape_model is not None:
            if "shape.npz" not in names:
                raise UsageError(
                    f"Only the pso method uses a shape model, and {method} was chosen."
                )
            own["shape.npz"] = Path(checked_path(shape_model))
        paths = [own.get(name) or shipped("models") / name for name in names]
        size = None if min_face is None else float(min_face)
        folder, shape = (None if p is None else os.path.abspath(p) for p in (models, shape_model))
        return cls(method, size, tuple(map(ModelFile.at, paths)), (folder, shape), every)

    def here(self) -> "Settings":
        """The same choices, with this machine's copy of the shipped models."""
        return self.choose(self.method, self.min_face, *self.overrides, self.every)

    def model(self, name: str) -> Path:
        return self.models[MODEL_FILES[self.method].index(name)].path

    def min_face_in(self, width: int, height: int) -> float:
        """The longer side, in full-size pixels, of the smallest face wanted in such a photo."""
        root, (low, high) = math.sqrt(width * height), DEFAULT_MIN_FACES
        return self.min_face or max(low, min(root / FACES_ACROSS, high), root / MAX_FACES_ACROSS)

    def quick_face_in(self, width: int, height: int) -> float:
        """The same for the first look, which misses some smaller faces and hints at the others."""
        smallest, root = self.min_face_in(width, height), math.sqrt(width * height)
        return self.min_face or max(smallest, min(root / FACES_ACROSS, QUICK_LOOK * smallest))

    def recipe(self, **more: object) -> Recipe:
        names = MODEL_FILES[self.method]
        digests = dict(zip(names, map(sha256, self.models), strict=True))
        settings = {"min_face": self.min_face, "version": ANALYSIS_VERSION, **more}
        return Recipe(self.method, json.dumps(digests), json.dumps(settings))

    def video_recipe(self) -> Recipe:
        return self.recipe(every=self.every, video_version=VIDEO_VERSION)


def _own_files(folder: Path, method: Method) -> dict[str, Path]:
    if not folder.is_dir():
        raise UsageError(f"The models folder {folder} does not exist, or is not a folder.")
    names = MODEL_FILES[method]
    own = {name: folder.resolve() / name for name in names if (folder / name).is_file()}
    if not own:
        raise UsageError(
            f"{folder} holds none of the files that the {method} method uses: {', '.join(names)}."
        )
    return own
