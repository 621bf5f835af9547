"""`indexer problems`"""

from indexer.cli.options import Db
from indexer.cli.terminal import printable


def problems(db: Db = None) -> None:
    """List what could not be read, each with its cause.

    Example: indexer problems
    """
    from indexer.retrieval.api import Index

    with Index(db) as index:
        for problem in index.problems():
            print(printable(f"{problem.path}: {problem.cause}"))
