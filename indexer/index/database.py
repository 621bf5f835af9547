"""Opens an index, brings its tables up to date, and hands out transactions."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias

from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Row,
    Select,
    create_engine,
    event,
    func,
    inspect,
    select,
    text,
)
from sqlalchemy.exc import DBAPIError, OperationalError

from indexer.errors import IndexerError, MissingExtraError, NoIndexError
from indexer.index.location import locate
from indexer.index.schema import REVISION, VERSION_TABLE, metadata
from indexer.records import StrPath
from indexer.shipped import shipped

Query: TypeAlias = "Select[*tuple[Any, ...]]"

FIRST_ROWS, LATER_ROWS = 100, 2000
LOCK_WAIT_SECONDS = 60
CONNECT_SECONDS = 10
WRITE_LOCK = int.from_bytes(b"indexer")  # the number of our advisory lock on Postgres
# What to do about each of SQLite's faults, by the start of its name.
ADVICE = {
    "SQLITE_FULL": "Free some space and run the command again: what was written is kept.",
    "SQLITE_IOERR": "The disk may be full or failing. What was written is kept.",
    "SQLITE_CORRUPT": "The index is damaged. Restore it, or move it away and scan again.",
    "SQLITE_NOTADB": "It is not an index, or it is damaged, and it was left as it is.",
    "SQLITE_READONLY": "Even a query must be able to write to its folder. Try a copy of it.",
    "SQLITE_BUSY": "Another program is holding it. Try again when that is done.",
}


class Database:
    def __init__(self, db: StrPath | None, create: bool) -> None:
        place = locate(db)
        self.name = str(place if isinstance(place, Path) else place.set(query={}))  # no password
        self._engine = (
            self._sqlite(place, create) if isinstance(place, Path) else self._server(place)
        )
        try:
            with self.reading() as connection:
                revision = self._revision(connection)
            if revision is None and not create:
                raise self._absent()
            if revision is None:
                revision = self._create()
            if revision != REVISION:
                self._migrate()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            cause = " ".join(str(error.orig).split()).rstrip(".")
            kind = getattr(error.orig, "sqlite_errorname", "")
            advice = [text for name, text in ADVICE.items() if kind.startswith(name)]
            message = ". ".join([f"Can't use the index {self.name}: {cause}", *advice])
            raise IndexerError(message) from error

    @contextmanager
    def writing(self, patience: float = LOCK_WAIT_SECONDS) -> Iterator[Connection]:
        """One transaction. It takes the write lock at once, so writers queue up."""
        with self.reading() as connection:
            if connection.dialect.name == "sqlite":
                _lock_sqlite(connection, patience)
            else:
                connection.exec_driver_sql(f"SET LOCAL lock_timeout = {round(1000 * patience)}")
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({WRITE_LOCK})")
            yield connection
            connection.commit()

    def rows(self, query: Query) -> "Iterator[Row[*tuple[Any, ...]]]":
        """As they come, in constant memory. The first batch is small, so that it comes at once."""
        with self.reading() as connection:
            streams = query.get_execution_options().get("stream_results", True)
            result = connection.execute(query.execution_options(stream_results=streams))
            size = FIRST_ROWS
            while batch := result.fetchmany(size):
                yield from batch
                size = LATER_ROWS

    def count(self, query: Query, most: int | None = None) -> int:
        """Its rows, but no more than `most`."""
        with self.reading() as connection:
            counting = select(func.count()).select_from(query.limit(most).subquery())
            return connection.execute(counting).scalar_one()

    def _absent(self) -> IndexerError:
        return NoIndexError(f"There is no index at {self.name}. Run `indexer scan FOLDER` first.")

    def _sqlite(self, file: Path, create: bool) -> Engine:
        if not file.exists():
            if not create:
                raise self._absent()
            try:
                file.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise IndexerError(f"Can't create the index {file}: {error.strerror}") from error
        url = URL.create("sqlite", database=str(file))
        engine = create_engine(url, connect_args={"timeout": LOCK_WAIT_SECONDS}, max_overflow=-1)
        event.listen(engine, "connect", _prepare_sqlite)
        return engine

    def _server(self, url: URL) -> Engine:
        query = {"connect_timeout": str(CONNECT_SECONDS), **url.query, "client_encoding": "utf8"}
        try:
            return create_engine(
                url.set(drivername="postgresql+psycopg", query=query),
                # A query's plan turns on its numbers, so none is prepared and reused.
                connect_args={"prepare_threshold": None},
                max_overflow=-1,
                pool_pre_ping=True,
            )
        except ImportError:
            raise MissingExtraError("An index on Postgres", "postgres") from None

    def _revision(self, connection: Connection) -> str | None:
        """None for an empty database."""
        tables = inspect(connection).get_table_names()
        if VERSION_TABLE in tables:
            return connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
        if tables:
            raise IndexerError(
                f"{self.name} is another program's database, not an index. Give a new or empty one."
            )
        return None

    def _create(self) -> str:
        """Without Alembic, which takes longer to load than a small scan takes to run."""
        with self.writing() as connection:
            if revision := self._revision(connection):  # another scan was first
                return revision
            metadata.create_all(connection, checkfirst=False)
            connection.exec_driver_sql(
                f"CREATE TABLE {VERSION_TABLE} (version_num VARCHAR(32) NOT NULL PRIMARY KEY)"
            )
            connection.exec_driver_sql(f"INSERT INTO {VERSION_TABLE} VALUES ('{REVISION}')")
        return REVISION

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config
        from alembic.script import ScriptDirectory

        config = Config()
        config.set_main_option("script_location", str(shipped("migrations")).replace("%", "%%"))
        known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        with self.writing() as connection:
            if self._revision(connection) not in known:
                raise IndexerError(f"{self.name} is from a newer indexer. Upgrade to open it.")
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def _lock_sqlite(connection: Connection, patience: float) -> None:
    """In short waits, for Ctrl-C can't end one that SQLite makes."""
    deadline = time.monotonic() + patience
    connection.exec_driver_sql("PRAGMA busy_timeout = 200")
    while True:
        try:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            break
        except OperationalError as error:
            if "locked" not in str(error.orig) or time.monotonic() > deadline:
                raise
    connection.exec_driver_sql(f"PRAGMA busy_timeout = {1000 * LOCK_WAIT_SECONDS}")


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = NORMAL")
    # WAL lets queries run during a scan. The file keeps the mode, so only a new one is switched,
    # and another program's is left as it is. If the file is locked, another scan is switching it.
    if connection.execute("PRAGMA page_count").fetchone() == (0,):
        with suppress(sqlite3.OperationalError):
            connection.execute("PRAGMA journal_mode = WAL")
