"""Scans on a real Dask scheduler, with workers in processes of their own, on loopback."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psutil
import pytest
from distributed import Client
from helpers import ROOT, environment, free_port, misbehave, row_count, rows, wait_until

import indexer
from indexer.analysis.settings import Settings
from indexer.index import writer
from indexer.scanning import dask_pool, worker_pool


class Cluster:
    def __init__(self, folder):
        self.address, self.folder, self.processes = f"tcp://127.0.0.1:{free_port()}", folder, []
        self.dask("scheduler", "--host", self.address)
        self.client = Client(self.address, timeout=120, set_as_default=False)

    def dask(self, *arguments, **variables):
        quiet = "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        command = [sys.executable, "-m", "dask", *arguments, *quiet]
        options = {
            "cwd": self.folder,
            "env": environment(**variables),
            "stderr": subprocess.DEVNULL,
        }
        self.processes.append(psutil.Popen(command, **options))

    def add_workers(self, count, *arguments, **variables):
        total = len(self.client.nthreads()) + count
        for _ in range(count):
            self.dask(
                "worker",
                self.address,
                "--host",
                "127.0.0.1",
                "--nthreads",
                "1",
                *arguments,
                **variables,
            )
        self.client.wait_for_workers(total, 120)

    def close(self):
        self.client.close()
        for process in self.processes:
            with suppress(psutil.NoSuchProcess):
                for each in (*process.children(recursive=True), process):
                    each.kill()
            process.wait()


@pytest.fixture
def dask(tmp_path):
    with closing(Cluster(tmp_path)) as started:
        yield started


def test_killing_a_worker_loses_nothing(dask, many, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "BATCH_PHOTOS", 4)
    folder = many(600)
    dask.add_workers(2, "--no-nanny")
    with ThreadPoolExecutor() as threads:
        scan = threads.submit(indexer.scan, folder, scheduler=dask.address)
        wait_until(lambda: scan.done() or row_count())
        dask.processes[1].kill()
    assert (scan.result().photos, scan.result().problems) == (600, [])
    indexer.scan(folder, tmp_path / "local.db")
    assert rows() == rows(tmp_path / "local.db")


def test_a_crash_or_a_hang_costs_one_photo_and_no_worker(dask, cli, library, monkeypatch):
    dask.add_workers(1)
    assert "3 photos analysed" in cli("scan", library, "--scheduler", dask.address).stderr
    workers = dask.client.nthreads()
    monkeypatch.setattr(worker_pool, "TASK_SECONDS", 3)
    with closing(dask_pool.DaskPool(Settings.choose(), dask.address)) as remote:
        outcomes = dict(remote.run(misbehave, ["a", "crash", "b", "c", "d", "hang"]))
    causes = [getattr(outcomes[n], "cause", outcomes[n]) for n in range(6)]
    assert causes == ["a", "crashed its worker", "b", "c", "d", "took over 3 seconds"]
    assert dask.client.nthreads() == workers


def test_a_worker_whose_models_differ_is_refused(dask, cli, library, tmp_path):
    for part in ("indexer", "models"):
        shutil.copytree(ROOT / part, tmp_path / "other" / part)
    with open(tmp_path / "other/models/face.onnx", "ab") as model:
        model.write(b"\x32\x01x")  # a note, after which it still loads
    dask.add_workers(1, PYTHONPATH=str(tmp_path / "other"))
    assert (
        "is refused: its models"
        in cli("scan", library, "--scheduler", dask.address, status=1).stderr
    )
    assert rows() == []


def test_a_scheduler_that_is_out_of_reach_or_has_no_worker_gets_a_message(
    dask, library, monkeypatch
):
    monkeypatch.setattr(dask_pool, "WORKER_WAIT_SECONDS", 0.2)
    with pytest.raises(indexer.IndexerError, match="has no worker"):
        indexer.scan(library, scheduler=dask.address)
    monkeypatch.setattr(dask_pool, "CONNECT_SECONDS", 0.2)
    with pytest.raises(indexer.IndexerError, match="Can't reach"):
        indexer.scan(library, scheduler=f"tcp://127.0.0.1:{free_port()}")
