"""Says where the index is."""

import os
from pathlib import Path

from platformdirs import user_data_path
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from indexer.errors import UsageError
from indexer.records import StrPath


def locate(db: StrPath | None) -> Path | URL:
    """A SQLite file or a server: `db`, else `INDEXER_DB`, else a file in the user's data folder."""
    if db is None:
        db = os.environ.get("INDEXER_DB") or user_data_path("indexer", False) / "index.db"
    place = os.fspath(db)
    if "://" in place:
        try:
            url = make_url(place)
        except (ArgumentError, ValueError):
            # The text is left out, since it may hold a password.
            raise UsageError("The index's URL is malformed. Example: sqlite:///faces.db") from None
        if url.get_backend_name() != "sqlite":
            return url
        place = url.database or ""
    file = Path(os.path.expanduser(place)).absolute()
    if file.is_dir():
        raise UsageError(f"The index must be a file, such as faces.db, but {file} is a folder.")
    return file
