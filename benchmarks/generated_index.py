"""Writes an index of made-up faces, whose poses and qualities are spread as a library's are."""

import random
from contextlib import closing
from datetime import datetime, timedelta

from indexer.index.database import Database
from indexer.index.look_alike_catalog import LookAlikeCatalog
from indexer.index.rows import batches
from indexer.index.writer import Writer
from indexer.records import Analysis, Face, Metadata, PhotoFile, Points, Recipe, Signature

START, SPAN = datetime(2005, 1, 1), timedelta(days=20 * 365)


def generate(db: str, faces: int) -> None:
    """Three faces a photo on average. Most are near frontal, and a few are far from it.

    The photos are in the order of their dates, over 20 years, and a tenth have none. A quarter look
    like the one before.
    """
    rng = random.Random(0)
    points = Points.of([(1203.5 + 20 * n, 901.5 + 10 * n) for n in range(6)])

    def face(place: int) -> Face:
        wide = 2.2 if rng.random() < 0.3 else 1
        yaw, pitch, roll = (
            round(max(-limit, min(rng.gauss(0, usual * wide), limit)), 1)
            for usual, limit in ((20, 180), (9, 90), (6, 180))
        )
        side, unsure = int(40 * 2 ** rng.uniform(0, 4)), round(rng.uniform(3, 12), 1)
        score, sharp, hidden = 1 - 0.4 * rng.random() ** 4, rng.random() ** 0.7, rng.random() ** 4
        eyes_open = 1 - rng.random() ** 10
        quality = sharp * (1 - hidden) * (0.4 + 0.6 * eyes_open)
        return Face(
            *(
                400 * place,
                800,
                side,
                side,
                yaw,
                pitch,
                roll,
                unsure,
                "net",
                round(score, 4),
                points,
            ),
            sharpness=round(sharp, 4),
            occlusion=round(hidden, 4),
            eyes_open=round(eyes_open, 4) if side > 50 else None,
            quality=round(quality, 4),
        )

    with closing(Database(db, create=True)) as database:
        with Writer(database) as writer:
            number, left, recipe_id = 0, faces, writer.recipe_id(Recipe("net", "{}", "{}"))
            while left:
                count = min(rng.choice((0, 1, 1, 2, 2, 3, 5, 10)), left)
                path = f"/photos/{number // 500:05}/IMG_{number:08}.jpg"
                taken = (START + SPAN * (1 - left / faces)).isoformat(timespec="seconds")
                metadata = Metadata(taken=taken if rng.random() < 0.9 else None)
                found = tuple(map(face, range(count)))
                # No query reads a signature's pictures, so they are left empty.
                signature = Signature(hashes=rng.randbytes(16 * min(count + 1, 4)), pictures=b"")
                writer.add(
                    PhotoFile(path, rng.getrandbits(22), 0, metadata=metadata),
                    recipe_id,
                    Analysis(4000, 3000, found, rng.randbytes(16), signature=signature),
                )
                number, left = number + 1, left - count
        _make_sets(LookAlikeCatalog(database), rng)


def _make_sets(catalog: LookAlikeCatalog, rng: random.Random) -> None:
    for ids in batches(catalog.ungrouped()):
        sets = [ids[:1]]
        for media_id in ids[1:]:
            if rng.random() > 0.25:
                sets.append([])
            sets[-1].append(media_id)
        with catalog.editing() as stored:
            stored.store({members[0]: rng.sample(members, len(members)) for members in sets})
