"""`Index`: all that a reader can ask of an index."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

from indexer.errors import UsageError
from indexer.index import queries
from indexer.index.database import Database
from indexer.index.filters import Filters, Selection
from indexer.index.nearest import Angles, nearest
from indexer.records import IndexedFace, Problem, StrPath
from indexer.retrieval import advice, examples
from indexer.retrieval.coverage import Stats, gather_stats

if TYPE_CHECKING:
    from indexer.arrays import Pixels
    from indexer.retrieval.sampling import Sample

MAX_ROWS = 10**12  # more than any index holds, and less than any database refuses


class Search(Filters, total=False):
    """Filters, and the order and number of the rows."""

    like: "StrPath | Pixels | None"  # rank by the pose of a face in this photo
    face: int | None  # which, from 1 and from left to right; by default the largest
    near: str | Sequence[float] | None  # rank by this yaw, pitch and roll
    sort: str | None
    limit: int | None


class Index:
    """An index that a scan has made: a file or a URL; by default, the command line's."""

    def __init__(self, db: StrPath | None = None) -> None:
        self.database = Database(db, create=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def query(self, **search: Unpack[Search]) -> Iterator[IndexedFace]:
        """The faces that pass all the filters, as they are read."""
        selection, target, sort, limit = _parts(search)
        if target:
            return nearest(self.database, selection, target, limit)
        return queries.list_faces(self.database, selection, sort, limit)

    def paths(self, **search: Unpack[Search]) -> Iterator[Path]:
        """The photos that pass, each once. `limit` counts photos. `faces=0` is allowed."""
        selection, target, sort, limit = _parts(search)
        by_path = sort in (None, "path", "-path") and not target
        if selection.takes_faceless and by_path:
            return (path for _, path in queries.list_photos(self.database, selection, sort, limit))
        if target:
            once = _distinct(face.path for face in nearest(self.database, selection, target, None))
        else:
            paths = queries.list_paths(self.database, selection, sort)
            once = paths if by_path else _distinct(paths)
        if selection.takes_faceless and not target:  # last, as all that lacks the key is
            rest = queries.list_photos(
                self.database, replace(selection, face_count=(0, 0)), None, None
            )
            once = chain(once, (path for _, path in rest))
        return islice(once, limit)

    def sample(
        self, count: int, *, seed: int = 0, match: StrPath | None = None, **filters: Unpack[Filters]
    ) -> "Sample":
        """Up to `count` faces, spread evenly over the poses, or as in the folder `match`."""
        from indexer.retrieval.sampling import draw_sample

        if not all(isinstance(number, Integral) and number >= 0 for number in (count, seed)):
            raise UsageError("A sample's size and its seed must be whole numbers, 0 or more.")
        selection = Selection.of(filters)
        matched = None if match is None else examples.folder_faces(match)
        return draw_sample(self.database, selection, min(count, MAX_ROWS), seed, matched)

    def stats(self, **filters: Unpack[Filters]) -> Stats:
        return gather_stats(self.database, Selection.of(filters))

    def problems(self) -> Iterator[Problem]:
        """The folders and then the files that could not be read, or not whole."""
        return queries.list_problems(self.database)

    def advice(self, empty: bool, ranked: bool = False, **filters: Unpack[Filters]) -> str | None:
        """What a user should hear about a query with these filters, if anything."""
        selection = Selection.of(filters)
        warning = advice.unstored_angles(self.database, selection, ranked)
        return warning or (advice.why_empty(self.database, selection) if empty else None)


def _parts(search: Search) -> tuple[Selection, Angles | None, str | None, int | None]:
    like, face, near = search.pop("like", None), search.pop("face", None), search.pop("near", None)
    sort, limit = search.pop("sort", None), search.pop("limit", None)
    selection = Selection.of(search)
    if sum(given is not None for given in (like, near, sort)) > 1:
        raise UsageError("--like, --near and --sort each set the order, so give only one.")
    if face is not None and like is None:
        raise UsageError("--face picks a face of the example, so it needs --like IMAGE.")
    if limit is not None and not (isinstance(limit, Integral) and limit >= 0):
        raise UsageError(f"The limit must be a whole number, 0 or more, not {limit!r}.")
    if selection.faceless and (like is not None or near or sort not in (None, "path", "-path")):
        raise UsageError("Photos with no face have no pose, and can only be sorted by path.")
    target = None if near is None else examples.typed_pose(near)
    if like is not None:
        found = examples.example_faces(like)
        target = examples.pose_of(found[examples.pick(found, face) - 1])
    return selection, target, sort, None if limit is None else min(int(limit), MAX_ROWS)


def _distinct(paths: Iterator[Path]) -> Iterator[Path]:
    seen: set[str] = set()
    for path in paths:
        if str(path) not in seen:
            seen.add(str(path))
            yield path
