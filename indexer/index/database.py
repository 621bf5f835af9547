"""Opens an index, brings its tables up to date, and hands out transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, text
from sqlalchemy.exc import DBAPIError, NoSuchModuleError

from indexer.errors import IndexerError
from indexer.index.location import locate
from indexer.index.schema import REVISION, VERSION_TABLE
from indexer.records import StrPath
from indexer.shipped import shipped

LOCK_WAIT_SECONDS = 60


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
            cause = " ".join(str(error.orig).split())
            raise IndexerError(f"Can't use the index {self.name}: {cause}") from error

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction. On SQLite it takes the write lock at once, so writers queue up."""
        with self.reading() as connection:
            if connection.dialect.name == "sqlite":
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def _absent(self) -> IndexerError:
        return IndexerError(f"There is no index at {self.name}. Run `indexer scan FOLDER` first.")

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
        try:
            return create_engine(url)
        except (ImportError, NoSuchModuleError) as error:
            raise IndexerError(f"No driver is installed for {self.name}: {error}") from error

    def _revision(self, connection: Connection) -> str | None:
        """None for an empty database."""
        tables = inspect(connection).get_table_names()
        if VERSION_TABLE in tables:
            return connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
        if tables:
            raise IndexerError(f"{self.name} is another program's database, not an index.")
        return None

    def _migrate(self) -> None:
        # Imported here: Alembic takes longer to load than a query takes to run.
        from alembic import command
        from alembic.config import Config
        from alembic.script import ScriptDirectory

        config = Config()
        config.set_main_option("script_location", str(shipped("migrations")).replace("%", "%%"))
        known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        with self.writing() as connection:
            if self._revision(connection) not in {None, *known}:
                raise IndexerError(f"{self.name} is from a newer indexer. Upgrade to open it.")
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = NORMAL")
    # WAL lets queries run during a scan. The file keeps the mode, so only a new one is switched,
    # and another program's is left as it is. If the file is locked, another scan is switching it.
    if connection.execute("PRAGMA page_count").fetchone() == (0,):
        with suppress(sqlite3.OperationalError):
            connection.execute("PRAGMA journal_mode = WAL")
