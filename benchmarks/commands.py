"""Runs a command, and measures it."""

import os
import subprocess
import sys
import time
from typing import NamedTuple

INDEXER = [sys.executable, "-m", "indexer"]


class Run(NamedTuple):
    seconds: float
    megabytes: float  # the peak of its largest process


def measure(command: list[str]) -> Run:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Run(time.perf_counter() - start, peak)
