"""What several test modules share, besides fixtures."""

import os
import socket
import time
from pathlib import Path

import pytest

import indexer

ROOT = Path(__file__).parent.parent
on_both_databases = pytest.mark.parametrize("db", ["sqlite", "postgres"], indirect=True)


def environment(**more):
    return os.environ | {"PYTHONPATH": f"{ROOT}{os.pathsep}{ROOT / 'tests'}"} | more


def rows(db=None, **search):
    with indexer.Index(db) as index:
        return list(index.query(**search))


def names(**search):
    with indexer.Index() as index:
        return [path.name for path in index.paths(**search)]


def problems():
    with indexer.Index() as index:
        return {problem.path.name: problem.cause for problem in index.problems()}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def row_count(db=None):
    try:
        return len(rows(db))
    except indexer.errors.NoIndexError:
        return 0


def misbehave(_, path):
    """A job whose photo's name says how it fails."""
    if path.name == "crash":
        os.abort()
    time.sleep(600 * (path.name == "hang"))
    return path.name
