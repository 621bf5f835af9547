"""A model's file, as it was when it was chosen."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from indexer.errors import UsageError
from indexer.records import StrPath


@dataclass(frozen=True)
class ModelFile:
    path: Path
    modified_ns: int  # so that a retrained file is not taken for the one already loaded

    @classmethod
    def at(cls, path: StrPath) -> "ModelFile":
        file = Path(path).absolute()
        if not file.is_file():
            raise UsageError(f"The model file {path} does not exist, or is not a file.")
        return cls(file, file.stat().st_mtime_ns)


@lru_cache(maxsize=16)
def sha256(model: ModelFile) -> str:
    with model.path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
