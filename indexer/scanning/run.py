"""A scan: walk, skip what is unchanged, take in the rest, and mark what is gone."""

import os
import time
from collections.abc import Iterable
from contextlib import closing
from typing import TYPE_CHECKING

from tqdm import tqdm

from indexer.analysis.settings import DEFAULT_METHOD, Method, Settings
from indexer.errors import MissingExtraError, UsageError
from indexer.index.database import Database
from indexer.index.file_catalog import FileCatalog
from indexer.index.writer import Writer
from indexer.records import StrPath
from indexer.scanning.missing import Absences
from indexer.scanning.presence import Presence
from indexer.scanning.roots import resolve, roots_after
from indexer.scanning.summary import Summary
from indexer.scanning.walk import Walk

if TYPE_CHECKING:
    from indexer.scanning.worker_pool import WorkerPool


def scan(
    paths: StrPath | Iterable[StrPath],
    db: StrPath | None = None,
    *,
    method: Method = DEFAULT_METHOD,
    workers: int | None = None,
    min_face: float | None = None,
    models: StrPath | None = None,
    shape_model: StrPath | None = None,
    scheduler: str | None = None,
    force: bool = False,
    progress: bool = False,
) -> Summary:
    """Index the photos under `paths`, which are folders or files. Creates the index if need be.

    With `force`, the photos of a folder that is absent, empty or unreadable are marked as missing.
    """
    start, summary = time.monotonic(), Summary()
    places = resolve(paths, db)
    settings = Settings.choose(method, min_face, models, shape_model)
    if workers is not None and workers < 1:
        raise UsageError(f"The number of workers must be 1 or more, not {workers}.")
    if workers is not None and scheduler is not None:
        raise UsageError("A scheduler brings its own workers, so give it or a number, not both.")
    with (
        closing(Database(db, create=True)) as database,
        Writer(database, settings.recipe()) as writer,
    ):
        ledger, walk, seen = FileCatalog(database), Walk(places), set[int]()
        listing = tqdm(walk, "Listing", unit=" files", leave=False) if progress else walk
        files = ledger.outdated(listing, writer.recipe_id, seen)
        summary.skipped, summary.unsupported = walk.photos - len(files), walk.unsupported
        summary.problems += walk.unreadable

        roots = roots_after(walk, places, ledger.roots(), force)
        # Links to files that are there need no second look, and there may be very many.
        covered = [place for place in {*places, *walk.targets} if not os.path.isfile(place)]
        ledger.note_walk(covered, roots, walk.unreadable)
        unseen = (path for place in covered for path in ledger.unseen(place, seen))
        absences = Absences(ledger, writer, Presence(dict.fromkeys(places) | roots), unseen)
        seen.clear()
        if files:
            # Imported here, so that a scan with nothing to do loads neither OpenCV nor a model.
            from indexer.scanning.ingest import Intake

            with closing(_worker_pool(settings, workers, scheduler, len(files))) as pool:
                Intake(pool, ledger, writer, absences, summary, progress).take(files)
        summary.away, summary.missing = absences.settle(force), absences.missing
    summary.seconds = time.monotonic() - start
    return summary


def _worker_pool(
    settings: Settings, workers: int | None, scheduler: str | None, photos: int
) -> "WorkerPool":
    if scheduler is None:
        from indexer.scanning.local_pool import LocalPool

        return LocalPool(settings, workers, photos)
    try:
        from indexer.scanning.dask_pool import DaskPool
    except ImportError:
        raise MissingExtraError("A scan with a scheduler", "dask") from None
    return DaskPool(settings, scheduler)
