"""Gives the peer the photos and the measures of `indexer evaluate`.

python benchmarks/peer_accuracy.py aflw2000 DIR --yunet FILE --opentrack FILE
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.pool import Pool
from pathlib import Path

import peer
from PIL import Image

from indexer.analysis.settings import Settings
from indexer.evaluation.measures import report_lines
from indexer.evaluation.trial import Trial
from indexer.records import Analysis, Face

DATASETS = ("aflw2000", "hard", "pointing04", "wider", "fairface", "faceless")


@dataclass(frozen=True, kw_only=True)
class PeerTrial(Trial):
    pool: Pool

    def analyse(self, paths: Sequence[Path]) -> list[Analysis]:
        return self.pool.map(analyse, paths, 8)


def analyse(path: Path) -> Analysis:
    faces = []
    for row in peer.analyse(path):
        del row["path"]
        faces.append(Face(**row, uncertainty=None, points=None, method="peer"))
    with Image.open(path) as image:
        return Analysis(*image.size, tuple(faces))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", choices=DATASETS)
    parser.add_argument("folder", type=Path)
    peer.add_options(parser)
    args = parser.parse_args()
    with peer.worker_pool(args) as pool:
        measure = import_module(f"indexer.evaluation.{args.dataset}").measure
        print(
            *report_lines(measure(args.folder, PeerTrial(Settings.choose(), pool=pool))), sep="\n"
        )


if __name__ == "__main__":
    main()
