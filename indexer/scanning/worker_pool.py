"""Runs one job on each of many photos, wherever the workers are.

A crash or a hang costs only its own photo.
"""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from pathlib import Path
from typing import TypeAlias, TypeVar

from pebble import ProcessExpired

from indexer.analysis.settings import Settings
from indexer.errors import IndexerError, UnreadablePhotoError
from indexer.records import Problem

T = TypeVar("T")
Job: TypeAlias = Callable[[Settings, Path], T]

CHUNK = 16  # photos a task: more spreads the cost of messages, fewer keeps the workers even
TASK_SECONDS = 120
PATIENCE_SECONDS = 5  # with no result for this long, the workers are counted again


class WorkerPool(ABC):
    @abstractmethod
    def size(self) -> int:
        """How many tasks can run at once."""

    @abstractmethod
    def submit(self, job: Job[T], paths: list[str], seconds: float) -> "Future[list[T | Problem]]":
        """Start `run_chunk`. A crash fails it with `ProcessExpired`, a hang with `TimeoutError`."""

    @abstractmethod
    def close(self) -> None: ...

    def run(self, job: Job[T], paths: Sequence[str]) -> Iterator[tuple[int, T | Problem]]:
        """Each path's place in `paths`, and the job's outcome for it, as the jobs finish."""
        start = 0
        suspects: deque[range] = deque()
        running: dict[Future[list[T | Problem]], range] = {}
        while running or suspects or start < len(paths):
            workers = self.size()
            while (suspects or start < len(paths)) and len(running) < 3 * workers:
                if suspects:
                    chunk = suspects.popleft()
                else:  # chunks shrink toward the end, so that the workers finish together
                    count = min(CHUNK, (len(paths) - start) // (4 * workers) + 1)
                    chunk, start = range(start, start + count), start + count
                running[self.submit(job, [paths[n] for n in chunk], TASK_SECONDS)] = chunk
            for task in wait(running, PATIENCE_SECONDS, FIRST_COMPLETED).done:
                chunk = running.pop(task)
                try:
                    outcomes = self.result(task)
                except (ProcessExpired, TimeoutError) as error:
                    if len(chunk) > 1:  # find the one to blame
                        suspects.extend(range(n, n + 1) for n in chunk)
                        continue
                    hung = isinstance(error, TimeoutError)
                    cause = f"took over {TASK_SECONDS} seconds" if hung else "crashed its worker"
                    outcomes = [Problem(Path(paths[chunk[0]]), cause, retryable=True)]
                yield from zip(chunk, outcomes, strict=True)

    def result(self, task: "Future[T]") -> T:
        try:
            return task.result()
        except BrokenExecutor as error:
            raise IndexerError(f"The workers stopped ({error}). What was done is kept.") from error


def run_chunk(job: Job[T], settings: Settings, paths: list[str]) -> list[T | Problem]:
    return [_run_one(job, settings, Path(path)) for path in paths]


def _run_one(job: Job[T], settings: Settings, path: Path) -> T | Problem:
    try:
        return job(settings, path)
    except UnreadablePhotoError as error:
        return error.problem
    except Exception as error:  # out of memory, say: one photo must not end the scan
        return Problem(path, f"its analysis failed: {error!r}", retryable=True)
