"""Writes an index of made-up faces, whose poses are spread as a real library's are."""

import random
from contextlib import closing

from indexer.index.database import Database
from indexer.index.writer import Writer
from indexer.records import Analysis, Face, PhotoFile, Points, Recipe


def generate(db: str, faces: int) -> None:
    """Three faces a photo on average. Most are near frontal, and a few are far from it."""
    rng = random.Random(0)
    points = Points.of([(1203.5 + 20 * n, 901.5 + 10 * n) for n in range(6)])

    def face(place: int) -> Face:
        wide = 2.2 if rng.random() < 0.3 else 1
        yaw, pitch, roll = (
            round(max(-limit, min(rng.gauss(0, usual * wide), limit)), 1)
            for usual, limit in ((20, 180), (9, 90), (6, 180))
        )
        side, unsure = int(40 * 2 ** rng.uniform(0, 4)), round(rng.uniform(3, 12), 1)
        return Face(400 * place, 800, side, side, yaw, pitch, roll, unsure, "net", 0.95, points)

    with (
        closing(Database(db, create=True)) as database,
        Writer(database) as writer,
    ):
        number, recipe_id = 0, writer.recipe_id(Recipe("net", "{}", "{}"))
        while faces:
            count = min(rng.choice((0, 1, 1, 2, 2, 3, 5, 10)), faces)
            file = PhotoFile(
                f"/photos/{number // 500:05}/IMG_{number:08}.jpg", rng.getrandbits(22), 0
            )
            writer.add(
                file,
                recipe_id,
                Analysis(4000, 3000, tuple(map(face, range(count))), rng.randbytes(16)),
            )
            number, faces = number + 1, faces - count
