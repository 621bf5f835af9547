"""Finds the files beside a photo that describe it."""

import os
import unicodedata
from collections.abc import Iterable

from indexer.metadata.takeout import json_names
from indexer.paths import folded

XMP, JSON = ".xmp", ".json"


class Sidecars:
    """Those of one folder, from the names in it. Letter case and Unicode form may differ."""

    def __init__(self, folder: str, names: Iterable[str]) -> None:
        self._folder = folder
        self._names = {name for name in names if name.lower().endswith((XMP, JSON))}
        self._by_folded = {folded(name): name for name in sorted(self._names)}
        self._suffixes = {name[name.rfind(".") :] for name in self._by_folded}

    def of(self, photo_name: str) -> tuple[str, ...]:
        """The paths of a photo's sidecars: IMG.jpg.xmp, IMG.xmp and Takeout's, if it has them."""
        if not self._names:
            return ()
        found = []
        if XMP in self._suffixes:
            found += [
                self._find(stem + XMP) for stem in (photo_name, photo_name.rpartition(".")[0])
            ]
        if JSON in self._suffixes:
            names = json_names(unicodedata.normalize("NFC", photo_name))
            found.append(next(filter(None, map(self._find, names)), None))
        return tuple(os.path.join(self._folder, name) for name in found if name)

    def _find(self, name: str) -> str | None:
        return name if name in self._names else self._by_folded.get(folded(name))
