"""Takes new and changed files into the index: by their content if it is known, else by analysis."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from tqdm import tqdm

from indexer.analysis.analyzer import analyse_file
from indexer.analysis.settings import Settings
from indexer.index.file_catalog import FileCatalog
from indexer.index.writer import Writer
from indexer.media.source import digest_of, opened
from indexer.records import Analysis, PhotoFile, Problem
from indexer.scanning.missing import Absences
from indexer.scanning.summary import Summary
from indexer.scanning.worker_pool import Job, T, WorkerPool


def digest_file(_: Settings, path: Path) -> bytes:
    with opened(path) as source:
        return digest_of(source)


@dataclass
class Intake:
    pool: WorkerPool
    ledger: FileCatalog
    writer: Writer
    absences: Absences
    summary: Summary
    progress: bool

    def take(self, files: list[PhotoFile]) -> None:
        # Only a file with the size of another can be a copy, so only those are read twice.
        counts = Counter(file.size for file in files)
        known = self.ledger.known_sizes(counts)
        alike = known | {size for size, count in counts.items() if count > 1}
        del counts
        firsts, copies = self._recognise([file for file in files if file.size in alike], known)
        firsts += (file for file in files if file.size not in alike)
        firsts.sort(key=lambda file: file.path)
        for file, outcome in self._run("Analysing", analyse_file, firsts):
            self._add(file, outcome)
            if isinstance(outcome, Analysis):
                self.summary.photos += 1
                self.summary.faces += len(outcome.faces)
                self.summary.faces_with_angle += sum(f.yaw is not None for f in outcome.faces)
            digest, others = copies.pop(file.path, (None, ()))
            for other in others:
                if isinstance(outcome, Problem):
                    self._add(other, replace(outcome, path=Path(other.path)))
                elif outcome.digest == digest:  # else the first has changed: leave it to next time
                    self._add(other, outcome)
                    self.summary.recognised += 1

    def _recognise(
        self, files: list[PhotoFile], known_sizes: set[int]
    ) -> tuple[list[PhotoFile], dict[str, tuple[bytes, list[PhotoFile]]]]:
        """Index those whose content is known.

        Returns one file for each new content; and by the path of that, its digest and its copies.
        """
        firsts: dict[bytes, PhotoFile] = {}
        copies: dict[str, tuple[bytes, list[PhotoFile]]] = {}
        for file, digest in self._run("Comparing", digest_file, files):
            if isinstance(digest, Problem):
                self._add(file, digest)
                continue
            if digest in firsts:
                copies.setdefault(firsts[digest].path, (digest, []))[1].append(file)
                continue
            analysis = None
            if file.size in known_sizes:
                self.absences.turned_up(file.path, digest)
                analysis = self.ledger.recall(digest, self.writer.recipe_id)
            if analysis:
                self._add(file, analysis)
                self.summary.recognised += 1
            else:
                firsts[digest] = file
        return list(firsts.values()), copies

    def _run(
        self, title: str, job: Job[T], files: list[PhotoFile]
    ) -> Iterator[tuple[PhotoFile, T | Problem]]:
        outcomes = self.pool.run(job, [file.path for file in files])
        hidden = not (self.progress and files)
        for n, outcome in tqdm(outcomes, title, len(files), False, unit=" photos", disable=hidden):
            yield files[n], outcome

    def _add(self, file: PhotoFile, outcome: Analysis | Problem) -> None:
        self.writer.add(file, outcome)
        if isinstance(outcome, Problem):
            self.summary.problems.append(outcome)
        elif outcome.flaw:
            self.summary.problems.append(Problem(Path(file.path), outcome.flaw))
