"""Times the whole `indexer scan` command, start-up and index included, beside any other command.

python benchmarks/scan_speed.py PHOTOS --peer "python other_pipeline.py PHOTOS"
"""

import argparse
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from indexer.photos.walk import Walk
from indexer.scanning.settings import MODEL_FILES


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--peer", help="a command that analyses the same photos")
    parser.add_argument("--rounds", type=int, default=3, help="the median round is reported")
    args = parser.parse_args()
    count = sum(1 for _ in Walk([args.photos]))
    times: dict[str, list[float]] = defaultdict(list)
    for _ in range(args.rounds):
        with tempfile.TemporaryDirectory() as folder:
            for method in MODEL_FILES:
                scan = [sys.executable, "-m", "indexer", "scan", str(args.photos.resolve())]
                scan += ["--method", method, "--db", f"{folder}/{method}.db"]
                times[f"scan --method {method}"].append(seconds(scan))
            times["scan again, nothing changed"].append(seconds(scan))
        if args.peer:
            times["peer"].append(seconds(shlex.split(args.peer)))
    print(f"{count} photos")
    for name, rounds in times.items():
        median = statistics.median(rounds)
        print(f"{name:<30}{median:>8.2f} s{count / median:>10.0f} photos a second")


if __name__ == "__main__":
    main()
