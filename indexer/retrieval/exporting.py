"""Writes chosen faces to a folder: as crops, or as copies of their photos or links to them."""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path
from typing import Literal, TextIO, TypeAlias, get_args

from indexer.errors import IndexerError, UnreadablePhotoError, UsageError
from indexer.media.crops import MARGIN, THREADS, crop_side, jpeg, square_crop
from indexer.media.decode import read_photo
from indexer.media.source import check_unchanged, digest_of, opened
from indexer.paths import folded
from indexer.records import IndexedFace, IndexedPhoto, Problem, StrPath
from indexer.retrieval.rows import csv_writer, row_of
from indexer.scanning.own_output import exported_files

Kind: TypeAlias = Literal["crops", "copies", "links"]
Item: TypeAlias = IndexedFace | IndexedPhoto | Path

WINDOW = 1000  # faces at a time: those of one photo among them share one decoding
MAX_SIZE = 8192
STEM_BYTES = 120  # of the photo's own name that are kept
QUALITY = 95


@dataclass
class Exported:
    files: int = 0
    manifest: Path | None = None  # None if there was nothing to export
    problems: list[Problem] = field(default_factory=list)


def export(
    chosen: Iterable[IndexedFace | IndexedPhoto | StrPath] | StrPath,
    folder: StrPath,
    *,
    kind: Kind = "crops",
    size: int | None = None,
    margin: float = MARGIN,
) -> Exported:
    """`chosen` is faces from a query or a sample, or for copies and links, also photos or paths.

    Each file's name starts with a new number, and no file that exists is written to.
    """
    if kind not in get_args(Kind):
        raise UsageError(f"Can't export {kind!r}. Choose from: {', '.join(get_args(Kind))}.")
    if not (0 <= margin <= 10 and (size is None or 1 <= size <= MAX_SIZE)):
        raise UsageError(f"`margin` must be 0 to 10, and `size` 1 to {MAX_SIZE} pixels.")
    if kind != "crops" and (size, margin) != (None, MARGIN):
        raise UsageError(f"`size` and `margin` are for crops, and {kind} are whole photos.")
    several = [chosen] if isinstance(chosen, str | os.PathLike) else chosen
    items = (
        each if isinstance(each, IndexedFace | IndexedPhoto) else _absolute(each)
        for each in several
    )
    out = Path(os.path.expanduser(folder))
    try:
        return _export(items, out, kind, size, margin)
    except OSError as error:
        raise IndexerError(f"Can't export to {out}: {error.strerror or error}.") from error


def _absolute(path: StrPath) -> Path:
    return Path(os.path.expanduser(path)).absolute()


def _export(
    items: Iterator[Item], out: Path, kind: Kind, size: int | None, margin: float
) -> Exported:
    if out.exists() and not out.is_dir():
        raise UsageError(f"{out} is a file. Give a folder to export into.")
    if not (window := list(islice(items, WINDOW))):
        return Exported()
    if kind == "crops" and not all(isinstance(item, IndexedFace) for item in window):
        raise UsageError("These photos have no face to crop. Export them as copies or links.")
    out.mkdir(parents=True, exist_ok=True)
    job = _Job(out, kind, size, margin)
    with _new_manifest(out) as manifest:
        write_row = csv_writer(manifest, "file")
        while window:
            named = [(job.name(item), item) for item in window]
            try:
                job.write(named)
            finally:  # however it ends, each file that was written is listed
                for name, item in named:
                    if name in job.written:
                        write_row(row_of(item) | {"file": name})
                manifest.flush()  # a scan passes over what it lists
            window = list(islice(items, WINDOW))
    return Exported(len(job.written), Path(manifest.name), [*job.problems.values()])


def _source(item: Item) -> Path:
    return item if isinstance(item, Path) else item.path


def _new_manifest(folder: Path) -> TextIO:
    for n in count(1):
        name = "manifest.csv" if n == 1 else f"manifest-{n}.csv"
        with suppress(FileExistsError):
            return open(folder / name, "x", encoding="utf-8", errors="surrogateescape", newline="")
    raise AssertionError


class _Job:
    def __init__(self, folder: Path, kind: Kind, size: int | None, margin: float) -> None:
        self._folder, self._kind, self._size, self._margin = folder, kind, size, margin
        names = os.listdir(folder)
        self._existing = {*map(folded, names)}
        taken = (re.match(r"(\d{6,9})-", name) for name in exported_files(str(folder), names))
        self._numbers = count(1 + max((int(match[1]) for match in taken if match), default=0))
        self._whole: dict[Path, str] = {}  # the name of each photo that was copied or linked
        self.problems: dict[Path, Problem] = {}
        self.written: set[str] = set()

    def name(self, item: Item) -> str:
        if (path := _source(item)) in self._whole:
            return self._whole[path]
        stem = os.fsencode(path.stem)[:STEM_BYTES].decode(errors="ignore")
        stem = re.sub(r"[^\w.-]", "_", stem)  # so that any file system and any shell takes it
        suffix = ".jpg" if self._kind == "crops" else re.sub(r"[^\w.]", "_", path.suffix[:16])
        names = (f"{number:06}-{stem}{suffix}" for number in self._numbers)
        name = next(name for name in names if folded(name) not in self._existing)
        return name if self._kind == "crops" else self._whole.setdefault(path, name)

    def write(self, named: list[tuple[str, Item]]) -> None:
        work: dict[Path, dict[str, Item]] = defaultdict(dict)
        for name, item in named:
            if name not in self.written:
                work[_source(item)][name] = item
        pool = ThreadPoolExecutor(THREADS)
        try:
            faults = pool.map(self._try, work, work.values())
            self.problems |= {fault.path: fault for fault in faults if fault}
        finally:
            pool.shutdown(cancel_futures=True)

    def _try(self, path: Path, wanted: dict[str, Item]) -> Problem | None:
        """A fault in the photo is returned. One in the writing, such as a full disk, is raised."""
        try:
            if self._kind == "crops":
                self._crop(path, {n: f for n, f in wanted.items() if isinstance(f, IndexedFace)})
            else:
                self._bring(path, *wanted.popitem())
        except UnreadablePhotoError as error:
            return error.problem
        return None

    def _crop(self, path: Path, faces: dict[str, IndexedFace]) -> None:
        smallest = min(crop_side(face, self._margin) for face in faces.values())
        photo = read_photo(path, lambda *_: smallest / self._size if self._size else 1)
        check_unchanged(path, next(iter(faces.values())).digest, photo.digest)
        for name, face in faces.items():
            with self._new_file(name) as file:
                file.write_bytes(jpeg(square_crop(photo, face, self._margin), self._size, QUALITY))

    def _bring(self, path: Path, name: str, item: Item) -> None:
        with opened(path) as source:
            digest = digest_of(source)
        check_unchanged(path, None if isinstance(item, Path) else item.digest, digest)
        if self._kind == "links":
            (self._folder / name).symlink_to(path)
            self.written.add(name)
        else:
            with self._new_file(name) as file:
                shutil.copy2(path, file)

    @contextmanager
    def _new_file(self, name: str) -> Iterator[Path]:
        """A file that did not exist, and that is removed again unless it is written whole."""
        (file := self._folder / name).touch(exist_ok=False)
        try:
            yield file
        except BaseException:
            file.unlink()
            raise
        self.written.add(name)
