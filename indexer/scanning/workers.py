"""Analyses many photos on a pool of processes. A crash or a hang costs only its own photo."""

import os
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import cv2
from pebble import ProcessExpired, ProcessPool

from indexer.errors import UnreadablePhotoError
from indexer.records import Analysis, Problem
from indexer.scanning.analysis import analyzer_for
from indexer.scanning.settings import Settings

Outcome: TypeAlias = Analysis | Problem

CHUNK = 16  # photos a task: more spreads the cost of messages, fewer keeps the workers even
TASK_SECONDS = 120


def analyse_all(
    paths: Sequence[str], settings: Settings, workers: int | None
) -> Generator[tuple[int, Outcome]]:
    """Each path's place in `paths` and its outcome, as they finish."""
    analyzer_for(settings)  # so that a bad model file is one error here, not one for each photo
    workers = max(min(workers or _cores(), len(paths)), 1)
    size = min(CHUNK, len(paths) // (4 * workers) + 1)
    waiting = deque(range(len(paths))[n : n + size] for n in range(0, len(paths), size))
    running: dict[Future[list[Outcome]], range] = {}
    with _pool(workers) as pool:
        while waiting or running:
            while waiting and len(running) < 3 * workers:
                chunk = waiting.popleft()
                arguments = [settings, [paths[n] for n in chunk]]
                running[pool.schedule(_analyse_chunk, arguments, timeout=TASK_SECONDS)] = chunk
            for task in wait(running, return_when=FIRST_COMPLETED).done:
                chunk = running.pop(task)
                try:
                    outcomes = task.result()
                except (ProcessExpired, TimeoutError) as error:
                    if len(chunk) > 1:  # find the one to blame
                        waiting.extendleft(range(n, n + 1) for n in chunk)
                        continue
                    hung = isinstance(error, TimeoutError)
                    cause = f"took over {TASK_SECONDS} seconds" if hung else "crashed its worker"
                    outcomes = [Problem(Path(paths[chunk[0]]), cause, may_pass=True)]
                yield from zip(chunk, outcomes, strict=True)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _pool(workers: int) -> Iterator[ProcessPool]:
    # OpenCV's threads are stopped first: a forked worker would wait for threads that it lacks.
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    pool = ProcessPool(workers, initializer=_start_worker)
    try:
        yield pool
    finally:
        pool.stop()  # type: ignore[no-untyped-call]
        pool.join()
        cv2.setNumThreads(threads)


def _start_worker() -> None:
    cv2.setNumThreads(1)


def _analyse_chunk(settings: Settings, paths: list[str]) -> list[Outcome]:
    return [_analyse(settings, Path(path)) for path in paths]


def _analyse(settings: Settings, path: Path) -> Outcome:
    analyzer = analyzer_for(settings)
    try:
        photo = analyzer.open(path)
        return Analysis(photo.width, photo.height, tuple(r.face for r in analyzer.read(photo)))
    except UnreadablePhotoError as error:
        return error.problem
    except Exception as error:  # out of memory, say: one photo must not end the scan
        return Problem(path, f"its analysis failed: {error!r}", may_pass=True)
