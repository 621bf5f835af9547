import math
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from helpers import free_port, on_both_databases, problems, rows
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import NullPool, create_engine, inspect, make_url, text

from indexer import Index, IndexerError, UsageError
from indexer.index import schema
from indexer.index.database import Database
from indexer.index.location import locate
from indexer.index.ranges import bounds
from indexer.shipped import shipped


def sql(db, statement):
    with engine(db).begin() as connection:
        result = connection.exec_driver_sql(statement)
        return result.all() if result.returns_rows else None


def engine(db):
    url = f"sqlite:///{db}" if isinstance(db, Path) else db.replace(":", "+psycopg:", 1)
    return create_engine(url, poolclass=NullPool)


def migrate(db, revision):
    config = Config()
    config.set_main_option("script_location", str(shipped("migrations")))
    with engine(db).begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, revision)


def create(db):
    Database(db, create=True).close()


@given(st.integers(-1800, 1800), st.integers(0, 1800))
def test_a_typed_range_gives_its_ends(first, span):
    low, high = first / 10, (first + span) / 10
    assert bounds("yaw", f"{low}..{high}") == bounds("yaw", f" {low}° .. {high:+}°") == (low, high)
    assert bounds("yaw", "-.5..0.5") == (-0.5, 0.5)
    assert bounds("yaw", f"{low}..") == (low, math.inf)


@pytest.mark.parametrize(
    "text", ["", "15", "-15-15", "a..b", "0...5", "1..2..3", "nan..", "1,5..3"]
)
def test_a_malformed_range_gets_an_example(text):
    with pytest.raises(UsageError, match=r"such as -15\.\.15"):
        bounds("yaw", text)


@on_both_databases
def test_the_migrations_build_the_schema(db):
    assert ScriptDirectory(str(shipped("migrations"))).get_current_head() == schema.REVISION
    migrate(db, "head")
    with closing(Database(db, create=False)) as database, database.reading() as connection:
        context = MigrationContext.configure(
            connection, opts={"version_table": schema.VERSION_TABLE}
        )
        assert compare_metadata(context, schema.metadata) == []


@on_both_databases
def test_an_index_of_the_first_revision_opens_whole(db):
    migrate(db, "0001")
    with engine(db).begin() as connection:
        for statement in (
            "INSERT INTO recipes VALUES (1, 'net', '{}', '{}')",
            "INSERT INTO photos VALUES (1, :a, 9, 9, 1, 640, 480, NULL, false)",
            "INSERT INTO photos VALUES (2, :b, 9, 9, 1, NULL, NULL, 'damaged', false)",
            "INSERT INTO faces VALUES (1, 1, 1, 2, 3, 4, 30, -10, 5, 3, 0.9, NULL)",
            "INSERT INTO faces VALUES (2, 1, 5, 6, 7, 8, NULL, NULL, NULL, NULL, 0.8, NULL)",
        ):
            connection.execute(text(statement), {"a": b"/a.jpg", "b": b"/b.jpg"})
    assert [(face.x, face.yaw) for face in rows(faces=2)] == [(1, 30), (5, None)]
    assert [face.distance for face in rows(near=(30, -10, 0), yaw="25..35")] == [5]
    assert problems() == {"b.jpg": "damaged"}


def test_queries_can_run_during_a_write(db):
    create(db)
    assert sql(db, "PRAGMA journal_mode") == [("wal",)]


@on_both_databases
def test_several_processes_can_create_one_index_at_once(db):
    with ProcessPoolExecutor(4) as pool:
        list(pool.map(create, [db] * 4))
    assert sql(db, "SELECT * FROM indexer_version") == [(schema.REVISION,)]


@on_both_databases
def test_only_a_scan_creates_an_index(db):
    with pytest.raises(IndexerError, match="indexer scan"):
        Index()
    assert not db.exists() if isinstance(db, Path) else not inspect(engine(db)).get_table_names()


@pytest.mark.parametrize(
    ("prepare", "message"),
    [
        (lambda db: db.write_bytes(b"a photo, by mistake" * 99), "not a database"),
        (lambda db: sql(db, "CREATE TABLE photos (name)"), "another program"),
        (
            lambda db: create(db) or sql(db, "UPDATE indexer_version SET version_num = '99'"),
            "newer",
        ),
    ],
)
def test_a_file_that_is_not_our_index_is_refused_and_left_alone(db, prepare, message):
    prepare(db)
    before = db.read_bytes()
    with pytest.raises(IndexerError, match=message):
        create(db)
    assert db.read_bytes() == before


def test_the_index_is_the_argument_then_the_variable_then_the_data_folder(db, monkeypatch):
    assert locate("/a?b%20.db") == Path("/a?b%20.db")
    assert locate("sqlite:////a.db") == Path("/a.db")
    assert locate(None) == db
    monkeypatch.delenv("INDEXER_DB")
    assert locate(None).parts[-2:] == ("indexer", "index.db")


@pytest.mark.parametrize(
    "url",
    [
        "nosuchdb://me:secret@127.0.0.1/db?password=secret",
        "a b://me:secret@",
        "postgresql://me:secret@127.0.0.1:{port}/db",
        "postgres://me@127.0.0.1:{port}/db?password=secret",
        "postgresql://me:a@secret@127.0.0.1:{port}/db",
        "postgresql://me:secret/db",
        "postgresql://127.0.0.1:{port}/db&password=secret",
        "postgresql//me:secret@127.0.0.1/db",
        "postgresql://127.0.0.1:{port}/db?user=me@home&password=secret",
        "postgresql:/me:secret@127.0.0.1/db",
        "host=127.0.0.1 password=secret",
    ],
)
def test_no_message_shows_a_password(url):
    with pytest.raises(IndexerError) as caught:
        Index(url.format(port=free_port()))
    assert "secret" not in str(caught.value)


def test_a_server_that_refuses_gets_a_message_with_no_password(cli, library, postgres):
    url = make_url(postgres).set(database="absent", password="secret")
    done = cli("scan", library, "--db", url.render_as_string(hide_password=False), status=1)
    assert "Can't use the index" in done.stderr
    assert "secret" not in done.stderr


def test_a_newer_index_or_another_programs_on_a_server_is_refused(postgres):
    create(postgres)
    sql(postgres, "UPDATE indexer_version SET version_num = '99'")
    with pytest.raises(IndexerError, match="newer"):
        create(postgres)
    sql(postgres, "DROP TABLE indexer_version")
    with pytest.raises(IndexerError, match="another program"):
        create(postgres)
