"""The errors that the library raises. Each message is written for the user."""

from pathlib import Path

from indexer.records import Problem


class IndexerError(Exception):
    """Something failed, for a reason that the message gives."""


class UsageError(IndexerError, ValueError):
    """An argument or an option is wrong."""


class UnreadablePhotoError(IndexerError):
    """A file could not be turned into pixels."""

    def __init__(self, path: Path, cause: str, may_pass: bool = False) -> None:
        super().__init__(path, cause, may_pass)
        self.problem = Problem(path, cause, may_pass)

    def __str__(self) -> str:
        return f"Can't read {self.problem.path}: {self.problem.cause}"
