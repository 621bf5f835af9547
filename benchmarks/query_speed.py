"""Times queries on a generated index, which is written first if it does not exist.

python benchmarks/query_speed.py million.db --faces 1000000
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from itertools import islice

from commands import INDEXER, measure
from generated_index import generate

import indexer
from indexer.errors import NoIndexError
from indexer.retrieval.api import Search

SEARCHES: list[Search] = [
    {"yaw": "-15..15"},
    {"yaw": "10..10.5", "pitch": "-3..3"},
    {"yaw": "100..", "pitch": "30.."},
    {"pitch": "55.."},
    {"roll": "42.."},
    {"pose": "passport"},
    {"pose": "profile-left", "mirror": True, "faces": 1},
    {"under": "/photos/00100", "yaw": "20.."},
    {"near": "0,0"},
    {"near": "40,-10,5"},
    {"near": "85,20,-15", "mirror": True},
    {"near": "120,55,40"},
    {"near": "30,10", "min_size": 400, "faces": 1},
    {"near": "30,10", "under": "/photos/00100"},
    {"min_quality": 0.7},
    {"min_quality": 0.998},
    {"min_sharpness": 0.9, "max_occlusion": 0.1, "min_score": 0.95},
    {"eyes": "closed", "pose": "profile"},
    {"taken": "2019"},
    {"taken": "2019-06-14"},
    {"taken": "2020-03-14..", "pose": "passport"},
    {"sort": "-quality"},
    {"sort": "-taken", "pose": "frontal"},
    {"distinct": True},
    {"distinct": True, "min_quality": 0.5, "near": "30,10"},
    {"taken": "2019", "near": "30,10"},
    {"every_face": True, "pose": "frontal", "faces": "3.."},
    {
        "faces": "3..",
        "pose": "frontal",
        "eyes": "open",
        "every_face": True,
        "distinct": True,
        "taken": "2019",
    },
]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def first_rows(index: indexer.Index, search: Search) -> list[indexer.IndexedFace]:
    return list(islice(index.query(**search), 100))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("db", help="a file or a URL")
    parser.add_argument("--faces", type=int, default=1_000_000)
    parser.add_argument("--quick", action="store_true", help="leave out what reads every row")
    args = parser.parse_args()
    try:
        indexer.Index(args.db).close()
    except NoIndexError:
        print(f"written in {seconds(lambda: generate(args.db, args.faces)):.0f} s")
    with indexer.Index(args.db) as index:
        for search in SEARCHES:
            times = [seconds(partial(first_rows, index, search)) for _ in range(7)]
            print(f"{1000 * statistics.median(times):8.1f} ms  first 100 of {search}")
    commands = ["query --yaw -15..15 --limit 100", "query --near 40,-10 --limit 100"]
    if not args.quick:
        commands += ["stats", "sample 1000", "query --format jsonl"]
    for command in commands:
        rounds = 5 if "--limit" in command else 1
        runs = sorted(measure([*INDEXER, *command.split(), "--db", args.db]) for _ in range(rounds))
        middle = runs[len(runs) // 2]
        print(f"{middle.seconds:8.2f} s {middle.megabytes:5.0f} MB  indexer {command}")


if __name__ == "__main__":
    main()
