"""The SQL for "at or inside this folder"."""

import os
from collections.abc import Iterable
from typing import Any

from sqlalchemy import ColumnElement, and_, false, or_, select, true

from indexer.index.database import Database
from indexer.index.schema import files, links


def inside_range(place: str) -> tuple[bytes, bytes]:
    """Every path inside the folder sorts from the first of these, and before the second."""
    start = os.fsencode(os.path.join(place, ""))
    return start, start[:-1] + bytes([start[-1] + 1])


def at_or_inside(path: ColumnElement[bytes], *places: str) -> ColumnElement[bool]:
    """Ranges of bytes, so that no character of a name is a pattern, and an index serves them."""
    spans = (_spans(path, os.fsencode(place), *inside_range(place)) for place in places)
    return or_(false(), *spans)


def _spans(path: ColumnElement[bytes], name: Any, start: Any, end: Any) -> ColumnElement[bool]:  # noqa: ANN401
    return and_(path >= name, path < end, or_(path == name, path >= start))


def has_links_out(database: Database, places: Iterable[str]) -> bool:
    """Whether a link in these folders leads out of them."""
    out = at_or_inside(links.c.path, *places), ~at_or_inside(links.c.target, *places)
    return database.exists(select(links.c.path).where(*out))


def linked_from(places: Iterable[str], removed_too: bool) -> ColumnElement[bool]:
    """Whether a file is reached from these folders through a link, or a chain of them."""
    followed = true() if removed_too else ~links.c.removed
    targets = select(links.c.target, links.c.inside_from, links.c.inside_to).where(followed)
    reached = targets.where(at_or_inside(links.c.path, *places)).cte(recursive=True)
    reached = reached.union(targets.where(_spans(links.c.path, *reached.c)))
    linked = files.alias()
    return files.c.id.in_(select(linked.c.id).join(reached, _spans(linked.c.path, *reached.c)))
