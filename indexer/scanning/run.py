"""A scan: walk, skip what is unchanged, analyse the rest, and write it to the index."""

import os
import time
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field

from tqdm import tqdm

from indexer.errors import UsageError
from indexer.index.database import Database
from indexer.index.writer import Writer
from indexer.photos.walk import resolve_roots, walk
from indexer.records import PhotoFile, Problem, StrPath
from indexer.scanning.settings import DEFAULT_METHOD, Method, Settings


@dataclass
class Summary:
    photos: int = 0  # analysed by this scan
    faces: int = 0  # in those photos
    faces_with_angle: int = 0
    skipped: int = 0  # unchanged since an earlier scan
    problems: list[Problem] = field(default_factory=list)
    seconds: float = 0.0

    @property
    def unreadable(self) -> int:
        return len(self.problems)


def scan(
    paths: StrPath | Iterable[StrPath],
    db: StrPath | None = None,
    *,
    method: Method = DEFAULT_METHOD,
    workers: int | None = None,
    min_face: float | None = None,
    models: StrPath | None = None,
    shape_model: StrPath | None = None,
    progress: bool = False,
) -> Summary:
    """Index the photos under `paths`, which are folders or files. Creates the index if need be."""
    start, summary = time.monotonic(), Summary()
    roots = resolve_roots([paths] if isinstance(paths, str | os.PathLike) else paths)
    settings = Settings.choose(method, min_face, models, shape_model)
    if workers is not None and workers < 1:
        raise UsageError(f"The number of workers must be 1 or more, not {workers}.")
    with (
        closing(Database(db, create=True)) as database,
        Writer(database, settings.recipe()) as writer,
    ):
        listing = list(
            tqdm(walk(roots), "Listing", unit=" files", leave=False, disable=not progress)
        )
        summary.problems = [found for found in listing if isinstance(found, Problem)]
        files = writer.outdated([found for found in listing if isinstance(found, PhotoFile)])
        summary.skipped = len(listing) - len(summary.problems) - len(files)
        if files:
            _analyse(files, settings, workers, writer, summary, progress)
    summary.seconds = time.monotonic() - start
    return summary


def _analyse(
    files: list[PhotoFile],
    settings: Settings,
    workers: int | None,
    writer: Writer,
    summary: Summary,
    progress: bool,
) -> None:
    # Imported here, so that a scan with nothing to do loads neither OpenCV nor a model.
    from indexer.scanning.workers import analyse_all

    with closing(analyse_all([file.path for file in files], settings, workers)) as outcomes:
        for n, outcome in tqdm(
            outcomes, "Analysing", len(files), unit=" photos", disable=not progress
        ):
            writer.add(files[n], outcome)
            if isinstance(outcome, Problem):
                summary.problems.append(outcome)
            else:
                summary.photos += 1
                summary.faces += len(outcome.faces)
                summary.faces_with_angle += sum(face.yaw is not None for face in outcome.faces)
