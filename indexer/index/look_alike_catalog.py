"""The photos' signatures, and the sets of look-alikes that they are in."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Column, Connection, bindparam, func, select, update

from indexer.index.database import Database, Query
from indexer.index.rows import COLUMNS, batches
from indexer.index.schema import UNGROUPED, faces, files, look_alikes, media, signatures
from indexer.records import RatedFace, RatedPhoto

_MEMBERS = select(look_alikes.c.media_id).where(look_alikes.c.set_id == bindparam("set"))
_PLACE = update(look_alikes).where(look_alikes.c.media_id == bindparam("id"))


class LookAlikeCatalog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def ungrouped(self) -> list[int]:
        """The ids of the contents that have not been compared yet, rising."""
        query = select(look_alikes.c.media_id).where(UNGROUPED).order_by(look_alikes.c.media_id)
        return [media_id for (media_id,) in self._database.rows(query)]

    def hashes(self) -> Iterator[tuple[int, bytes]]:
        """Every content's id and hashes, by rising id."""
        query = select(look_alikes.c.media_id, look_alikes.c.hashes)
        return ((n, hashes) for n, hashes in self._database.rows(query.order_by("media_id")))

    @contextmanager
    def editing(self) -> Iterator["Sets"]:
        with self._database.writing() as connection:
            yield Sets(connection)


class Sets:
    """The sets, within one transaction. A set has the id of its first content."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def set_ids(self, media_ids: Iterable[int]) -> dict[int, int | None]:
        """The set of each content that is still there, or None if it has not been compared."""
        query = select(look_alikes.c.media_id, look_alikes.c.set_id)
        return dict(self._among(query, look_alikes.c.media_id, media_ids))

    def pictures(self, media_ids: Iterable[int]) -> dict[int, bytes]:
        return dict(self._among(select(signatures), signatures.c.media_id, media_ids))

    def dates(self, media_ids: Iterable[int]) -> dict[int, str | None]:
        query = select(files.c.media_id, func.min(files.c.taken)).group_by(files.c.media_id)
        return dict(self._among(query, files.c.media_id, media_ids))

    def members(self, set_id: int) -> list[int]:
        return list(self._connection.scalars(_MEMBERS, {"set": set_id}))

    def rated_photos(self, media_ids: Iterable[int]) -> dict[int, RatedPhoto]:
        rating = COLUMNS["size"], faces.c.score, func.coalesce(faces.c.quality, 0)
        query = select(media.c.id, media.c.width, media.c.height, *rating)
        query = query.select_from(media.outerjoin(faces))
        found: dict[int, RatedPhoto] = {}
        for n, width, height, size, score, quality in self._among(query, media.c.id, media_ids):
            photo = found.setdefault(n, RatedPhoto(pixels=width * height, faces=[]))
            if size is not None:
                photo.faces.append(RatedFace(size=size, score=score, quality=quality))
        return found

    def store(self, ranked: Mapping[int, list[int]]) -> None:
        """Record each of these sets' contents, which are given from the best."""
        rows = [
            {"id": media_id, "set_id": set_id, "rank": rank}
            for set_id, members in ranked.items()
            for rank, media_id in enumerate(members)
        ]
        if rows:
            self._connection.execute(_PLACE, rows)

    def _among(self, query: Query, column: Column[int], ids: Iterable[int]) -> Iterator[Any]:
        for some in batches(ids):
            yield from self._connection.execute(query.where(column.in_(some))).all()
