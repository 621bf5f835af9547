"""How photos are analysed: the method, its model files and the least face."""

import hashlib
import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from indexer.errors import UsageError
from indexer.records import Recipe, StrPath
from indexer.shipped import shipped

Method: TypeAlias = Literal["net", "triangle"]
DEFAULT_METHOD: Method = "net"
# The two nets that find faces, then the method's own files, in the order that its class takes them.
MODEL_FILES = {
    "net": ("detector.onnx", "confirmer.onnx", "face.onnx"),
    "triangle": ("detector.onnx", "confirmer.onnx", "skin.npy", "eye.onnx", "mouth.onnx"),
}
# Raise this when a change to the code changes what is stored. Scans then analyse every photo again.
ANALYSIS_VERSION = 1
LEAST_MIN_FACE = 12
FACES_ACROSS = 36  # by default, this many of the least face span the root of a photo's area


@dataclass(frozen=True)
class ModelFile:
    path: Path
    modified_ns: int  # so that a retrained file is not taken for the one already loaded


@dataclass(frozen=True)
class Settings:
    method: Method
    min_face: float | None
    models: tuple[ModelFile, ...]

    @classmethod
    def choose(
        cls,
        method: Method = DEFAULT_METHOD,
        min_face: float | None = None,
        models: StrPath | None = None,
    ) -> "Settings":
        """Check a user's choices. The folder `models` overrides the shipped files that it holds."""
        if method not in MODEL_FILES:
            raise UsageError(
                f"There is no method {method!r}. Choose from: {', '.join(MODEL_FILES)}."
            )
        if min_face is not None and not LEAST_MIN_FACE <= min_face < math.inf:
            raise UsageError(
                f"The least face must be {LEAST_MIN_FACE} pixels or more, not {min_face}."
            )
        names = MODEL_FILES[method]
        own = {} if models is None else _own_files(Path(models), method)
        paths = [own.get(name) or shipped("models") / name for name in names]
        files = tuple(ModelFile(path, path.stat().st_mtime_ns) for path in paths)
        return cls(method, None if min_face is None else float(min_face), files)

    def model(self, name: str) -> Path:
        return next(file.path for file in self.models if file.path.name == name)

    def least_face(self, width: int, height: int) -> float:
        """The longer side, in full-size pixels, of the smallest face wanted in such a photo."""
        return self.min_face or max(24, math.sqrt(width * height) / FACES_ACROSS)

    def recipe(self) -> Recipe:
        digests = {
            f.path.name: hashlib.sha256(f.path.read_bytes()).hexdigest() for f in self.models
        }
        settings = {"min_face": self.min_face, "version": ANALYSIS_VERSION}
        return Recipe(self.method, json.dumps(digests), json.dumps(settings))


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
