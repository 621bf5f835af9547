"""What several test modules share, besides fixtures."""

import multiprocessing
import os
import shutil
import socket
import time
from pathlib import Path

import numpy as np
import pytest
from sqlalchemy import NullPool, create_engine

import indexer
from indexer.pose.convention import Z, about, to_angles, to_rotation, twist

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


def take_away(how, folder, monkeypatch):
    """Returns what brings it back."""
    if how == "unreadable":  # a mode would not stop a test that runs as root
        scandir = os.scandir

        def deny(path):
            if Path(path).is_relative_to(folder):
                raise PermissionError(13, "Permission denied")
            return scandir(path)

        monkeypatch.setattr(os, "scandir", deny)
        return lambda: monkeypatch.setattr(os, "scandir", scandir)
    drive = folder.rename(folder.with_name("unplugged"))
    if how == "empty":
        folder.mkdir()
        (folder / ".DS_Store").touch()
    return lambda: (shutil.rmtree(folder, ignore_errors=True), drive.rename(folder))


def sql(db, statement):
    with engine(db).begin() as connection:
        result = connection.exec_driver_sql(statement)
        return result.all() if result.returns_rows else None


def engine(db):
    url = f"sqlite:///{db}" if isinstance(db, Path) else db.replace(":", "+psycopg:", 1)
    return create_engine(url, poolclass=NullPool)


forked = pytest.mark.skipif(
    multiprocessing.get_start_method() != "fork", reason="workers must inherit the patch"
)


def random_angles(count):
    """(count, 3): heads as libraries hold them, in photos that lie any of the four ways up."""
    rng = np.random.default_rng(0)
    heads = to_rotation(rng.normal(0, (40, 18, 15), (count, 3)))
    return to_angles(about(Z, 90.0 * rng.integers(4, size=count)) @ heads).round(1)


def upright_angles(angles):
    rotations = to_rotation(angles)
    return to_angles(about(Z, -90 * np.round(twist(rotations) / 90)) @ rotations).round(1)
