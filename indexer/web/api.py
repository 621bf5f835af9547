"""The gallery's JSON API. Photos are named by their ids in the index, never by path."""

import base64
import io
import json
from collections.abc import Callable
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from anyio import CapacityLimiter, to_thread
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from indexer.errors import IndexerError, UnreadablePhotoError, UsageError
from indexer.index import counts, queries
from indexer.index.database import Database
from indexer.index.filters import Selection
from indexer.media.crops import THREADS, jpeg, square_crop
from indexer.media.decode import decode
from indexer.records import IndexedFace
from indexer.retrieval.api import Index
from indexer.retrieval.coverage import BIN, PITCHES, YAWS, binned
from indexer.retrieval.rows import row_of
from indexer.web import pictures
from indexer.web.parameters import FILTERS, SEARCH, command_line, parse

T = TypeVar("T")

PAGE, MAX_PAGE = 60, 1000
MAX_UPLOAD = 64 * 2**20
MAX_EXAMPLES = 24  # the largest faces of an uploaded crowd
MAX_ID = 2**31 - 1


def _json(content: object, status: int = 200) -> Response:
    # In ASCII, so that a name that isn't UTF-8 goes out as escapes.
    return Response(json.dumps(content), status, media_type="application/json")


def _error(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code)
    statuses = {UsageError: 400, ClientDisconnect: 400, UnreadablePhotoError: 410}
    return _json({"error": str(error)}, statuses.get(type(error), 500))


ERROR_HANDLERS: dict[Any, Any] = dict.fromkeys(
    (HTTPException, IndexerError, ClientDisconnect), _error
)


class Api:
    def __init__(self, index: Index, names_db: bool) -> None:
        self._index, self._database = index, index.database
        self._db = {"db": index.database.name} if names_db else {}
        self._decoders = CapacityLimiter(THREADS)

    def routes(self) -> list[Route]:
        return [
            Route("/api/faces", self.faces),
            Route("/api/coverage", self.coverage),
            Route("/api/photos/{id:int}", self.photo),
            Route("/api/faces/{id:int}/crop.jpg", self.crop),
            Route("/api/photos/{id:int}/{size}.jpg", self.picture),
            Route("/api/example", self.example, methods=["POST"]),
        ]

    def faces(self, request: Request) -> Response:
        search = parse(request.query_params, SEARCH)
        offset, limit = search.pop("offset", 0), min(search.pop("limit", PAGE), MAX_PAGE)
        end, filters = offset + limit, {key: search[key] for key in search.keys() & FILTERS}
        selection = Selection.of(filters)
        if selection.faceless:
            photos = queries.list_photos(self._database, selection, None, end + 1)
            rows = [
                row_of(path) | _photo_links(n, None) for n, path in islice(photos, offset, None)
            ]
        else:
            found = self._index.query(**search, limit=end + 1)
            rows = [*map(_face_row, islice(found, offset, None))]
        advice = None if offset else self._index.advice(not rows, "near" in search, **filters)
        page = {"faces": rows[:limit], "more": len(rows) > limit}
        return _json(page | {"advice": advice, "command": command_line(search | self._db)})

    def coverage(self, request: Request) -> Response:
        selection = Selection.of(parse(request.query_params, FILTERS))
        by_cell = counts.faces_by_cell(self._database, selection)
        bins = [place._asdict() | {"faces": count} for place, count in binned(by_cell).items()]
        axes = {"step": BIN, "yaws": list(YAWS), "pitches": list(PITCHES)}
        return _json({"faces": sum(by_cell.values()), **axes, "bins": bins})

    def photo(self, request: Request) -> Response:
        path, analysis = _by_id(queries.photo_by_id, self._database, request)
        found = [_face_row(face) for face in analysis.faces if isinstance(face, IndexedFace)]
        size = {"width": analysis.width, "height": analysis.height}
        links = _photo_links(request.path_params["id"], analysis.digest)
        return _json({"path": str(path), **size, **links, "faces": found})

    async def crop(self, request: Request) -> Response:
        def draw() -> bytes:
            face = _by_id(queries.face_by_id, self._database, request)
            return pictures.face_picture(face, face.digest)

        return await self._jpeg(request, draw)

    async def picture(self, request: Request) -> Response:
        if (size := request.path_params["size"]) not in pictures.PHOTO_SIDES:
            raise HTTPException(404)

        def draw() -> bytes:
            path, analysis = _by_id(queries.photo_by_id, self._database, request)
            if size == "small":
                return pictures.small_picture(path, analysis.digest)
            return pictures.whole_picture(path, analysis.digest, pictures.PHOTO_SIDES[size])

        return await self._jpeg(request, draw)

    async def _jpeg(self, request: Request, draw: Callable[[], bytes]) -> Response:
        async with self._decoders:
            if await request.is_disconnected():  # the head has turned on while this waited
                return Response(status_code=204)
            content = await to_thread.run_sync(draw)
        # Ids are used again, so only an address that names the content may be kept.
        kept = {"Cache-Control": "private, max-age=3600"} if request.query_params.get("v") else {}
        return Response(content, headers=kept, media_type="image/jpeg")

    async def example(self, request: Request) -> Response:
        too_large = HTTPException(413, f"An example may have {MAX_UPLOAD // 2**20} MB at most.")
        if int(request.headers.get("content-length", 0)) > MAX_UPLOAD:
            raise too_large
        upload = io.BytesIO()
        async for chunk in request.stream():
            if upload.write(chunk) and upload.tell() > MAX_UPLOAD:
                raise too_large
        return _json({"faces": await to_thread.run_sync(_example, upload, limiter=self._decoders)})


def _by_id(find: Callable[[Database, int], T | None], database: Database, request: Request) -> T:
    number = request.path_params["id"]
    if number > MAX_ID or (found := find(database, number)) is None:
        raise HTTPException(404, "The index holds no such id. It may have been scanned again.")
    return found


def _photo_links(photo_id: int, digest: bytes | None) -> dict[str, object]:
    version = (digest or b"").hex()[:12]
    links = {
        size: f"/api/photos/{photo_id}/{size}.jpg?v={version}" for size in pictures.PHOTO_SIDES
    }
    return {"photo_id": photo_id, **links}


def _face_row(face: IndexedFace) -> dict[str, object]:
    crop = f"/api/faces/{face.id}/crop.jpg?v={(face.digest or b'').hex()[:12]}-{face.x}-{face.y}"
    return row_of(face) | {"id": face.id, "crop": crop} | _photo_links(face.photo_id, face.digest)


def _example(upload: io.BytesIO) -> list[dict[str, object]]:
    from indexer.analysis.analyzer import analyzer_for
    from indexer.analysis.settings import Settings

    analyzer = analyzer_for(Settings.choose())
    try:
        found = [r.face for r in analyzer.read(decode(upload, analyzer.max_shrink, colour=False))]
        photo = decode(upload, analyzer.max_shrink, colour=True)
    except Exception as error:  # decoders raise every kind of error on damaged files
        cause = UnreadablePhotoError.of(Path(), error).problem.cause
        raise UsageError(f"Can't read that file: {cause}.") from error
    if not found:
        raise HTTPException(422, "No face was found. Try a closer crop, or turn the head by hand.")
    largest = sorted(found, key=lambda face: -face.w * face.h)[:MAX_EXAMPLES]
    crops = (base64.b64encode(jpeg(square_crop(photo, face), 112, 85)).decode() for face in largest)
    return [
        asdict(face) | {"crop": f"data:image/jpeg;base64,{crop}"}
        for face, crop in zip(largest, crops, strict=True)
    ]
