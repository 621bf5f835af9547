"""Sorts the files of a walk by what a scan must do with each, without opening any."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from indexer.analysis.settings import Settings
from indexer.index.file_catalog import FileCatalog, KnownFile
from indexer.index.rows import batches
from indexer.index.writer import Writer
from indexer.metadata.reading import metadata_stamp
from indexer.records import PhotoFile, ScanOptions


@dataclass(slots=True)
class Suspect:
    """A file whose inode has changed, but not its size or time of modification.

    That is nearly always a chmod or a new hard link, but it may be an edit.
    """

    file: PhotoFile
    digest: bytes
    spot_digest: bytes
    unverified_since: int | None
    is_new: bool  # its inode has changed since the last scan, and not only before it


@dataclass
class Work:
    """The files that are to be read with one choice of options."""

    settings: Settings
    recipe_id: int
    outdated: list[PhotoFile] = field(default_factory=list)
    suspects: list[Suspect] = field(default_factory=list)
    stale_metadata: list[PhotoFile] = field(default_factory=list)  # and nothing else is known to be

    def __len__(self) -> int:
        return len(self.outdated) + len(self.suspects) + len(self.stale_metadata)


class Changes:
    def __init__(
        self,
        catalog: FileCatalog,
        writer: Writer,
        options_for: Callable[[str], ScanOptions],
        settings_of: Callable[[ScanOptions], Settings],
    ) -> None:
        self._catalog, self._writer = catalog, writer
        self._options_for, self._settings_of = options_for, settings_of
        self.work: dict[ScanOptions, Work] = {}
        self.seen_ids: set[int] = set()

    def sort(self, files: Iterable[PhotoFile]) -> None:
        for batch in batches(files):
            known = self._catalog.at_paths([file.path for file in batch])
            self.seen_ids.update(file.id for file in known.values())
            for file in batch:
                self._sort(file, known.get(file.path), self._work_for(file.path))

    def _work_for(self, path: str) -> Work:
        options = self._options_for(path)
        if (work := self.work.get(options)) is None:
            settings = self._settings_of(options)
            work = self.work[options] = Work(settings, self._writer.recipe_id(settings.recipe()))
        return work

    def _sort(self, file: PhotoFile, known: KnownFile | None, work: Work) -> None:
        if (
            known is None
            or known.missing
            or known.problem
            or known.recipe_id != work.recipe_id
            or known.size != file.size
        ):
            work.outdated.append(file)
            return
        if file.stamp != known.stamp or known.unverified_since or known.other_drive:
            if not (file.modified == known.modified and known.digest and known.spot_digest):
                work.outdated.append(file)
                return
            is_new = file.stamp != known.stamp or known.other_drive
            work.suspects.append(
                Suspect(file, known.digest, known.spot_digest, known.unverified_since, is_new)
            )
        if known.metadata_stamp != metadata_stamp(file.sidecars):
            work.stale_metadata.append(file)
