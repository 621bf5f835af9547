import math
import sqlite3
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from hypothesis import given
from hypothesis import strategies as st

from indexer import Index, IndexerError, UsageError
from indexer.index import schema
from indexer.index.database import Database
from indexer.index.location import locate
from indexer.index.ranges import bounds
from indexer.shipped import shipped

PHOTOS = {
    "/a.jpg": [{"yaw": -15.0}, {"yaw": 15.0, "roll": 30.0, "w": 90}],
    "/b.jpg": [{"yaw": 15.1, "pitch": -20.0, "uncertainty": 9.0}],
    "/c.jpg": [{"yaw": None, "pitch": None, "roll": None, "uncertainty": None}],
    "/d.jpg": [],
}


def sql(db, statement):
    with closing(sqlite3.connect(db)) as connection, connection:
        return connection.execute(statement).fetchall()


def create(db):
    Database(db, create=True).close()


@pytest.mark.parametrize(
    ("filters", "yaws"),
    [
        ({}, [-15, 15, 15.1, None]),
        ({"yaw": (-15, 15)}, [-15, 15]),
        ({"yaw": "15.."}, [15, 15.1]),
        ({"yaw": (None, None)}, [-15, 15, 15.1]),
        ({"yaw": "0..", "roll": "..10"}, [15.1]),
        ({"pitch": "-30..-5"}, [15.1]),
        ({"max_uncertainty": 3}, [-15, 15]),
        ({"min_size": 40}, [-15, 15, 15.1, None]),
        ({"min_size": 41}, [15]),
        ({"limit": 1}, [-15]),
        ({"limit": 10**30, "yaw": "..0"}, [-15]),
    ],
)
def test_a_query_gives_the_faces_that_pass_every_filter(fill, filters, yaws):
    fill(PHOTOS)
    with Index() as index:
        assert [face.yaw for face in index.query(**filters)] == yaws


def test_paths_gives_each_photo_once_and_its_limit_counts_photos(fill):
    fill(PHOTOS)
    with Index() as index:
        assert list(index.paths(limit=2)) == [Path("/a.jpg"), Path("/b.jpg")]


@pytest.mark.parametrize(
    "filters", [{"yaw": (5, -5)}, {"yaw": 5}, {"jaw": "0.."}, {"min_size": math.nan}, {"limit": -1}]
)
def test_a_wrong_filter_fails_at_the_call(fill, filters):
    fill({})
    with Index() as index, pytest.raises(UsageError):
        index.query(**filters)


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


def test_the_migrations_build_the_schema(db):
    assert ScriptDirectory(str(shipped("migrations"))).get_current_head() == schema.REVISION
    with closing(Database(db, create=True)) as database, database.reading() as connection:
        context = MigrationContext.configure(
            connection, opts={"version_table": schema.VERSION_TABLE}
        )
        assert compare_metadata(context, schema.metadata) == []
    assert sql(db, "PRAGMA journal_mode") == [("wal",)]


def test_several_processes_can_create_one_index_at_once(db):
    with ProcessPoolExecutor(4) as pool:
        list(pool.map(create, [db] * 4))
    assert sql(db, "SELECT * FROM indexer_version") == [(schema.REVISION,)]


def test_only_a_scan_creates_an_index(db):
    with pytest.raises(IndexerError, match="indexer scan"):
        Index()
    assert not db.exists()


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
    "url", ["nosuchdb://me:secret@host/db?password=secret", "a b://me:secret@"]
)
def test_no_message_shows_a_password(url):
    with pytest.raises(IndexerError) as caught:
        Index(url)
    assert "secret" not in str(caught.value)
