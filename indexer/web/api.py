"""The gallery's JSON API. Photos are named by their ids in the index, never by path."""

import base64
import io
import json
from collections.abc import Callable
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from anyio import CapacityLimiter, to_thread
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from indexer.errors import IndexerError, UnreadablePhotoError, UsageError
from indexer.media.crops import THREADS, crop_side, jpeg, square_crop
from indexer.media.decode import Shrink, decode
from indexer.media.photo import Photo
from indexer.records import Face, IndexedFace, IndexedPhoto
from indexer.retrieval import examples
from indexer.retrieval.api import Index
from indexer.retrieval.coverage import BIN, PITCHES, YAWS
from indexer.retrieval.rows import row_of
from indexer.web import pictures
from indexer.web.parameters import CROP, FILTERS, SEARCH, command_line, parse

if TYPE_CHECKING:
    from indexer.analysis.settings import Settings

T = TypeVar("T")

PAGE, MAX_PAGE = 60, 1000
MAX_UPLOAD = 64 * 2**20
EXAMPLE_SIDE = 112
MAX_EXAMPLES = 24  # the largest faces of an uploaded crowd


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
        self._index = index
        self._db = {"db": index.name} if names_db else {}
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
        found = islice(self._index.rows(**search, limit=end + 1), offset, None)
        rows = [
            _face_row(each) if isinstance(each, IndexedFace) else _photo_row(each) for each in found
        ]
        advice = (
            None
            if offset
            else self._index.advice(not rows, "near" in search, search.get("sort"), **filters)
        )
        page = {"faces": rows[:limit], "more": len(rows) > limit}
        return _json(page | {"advice": advice, "command": command_line(search | self._db)})

    def coverage(self, request: Request) -> Response:
        found = self._index.coverage(**parse(request.query_params, FILTERS))
        bins = [place._asdict() | {"faces": count} for place, count in found.bins.items()]
        axes = {"step": BIN, "yaws": list(YAWS), "pitches": list(PITCHES)}
        return _json({"faces": found.faces, **axes, "bins": bins})

    def photo(self, request: Request) -> Response:
        photo = self._photo(request)
        found = [*map(_face_row, self._index.faces_of(photo.id))]
        size = {"width": photo.width, "height": photo.height}
        links = _photo_links(photo.id, photo.digest)
        return _json({"path": str(photo.path), **size, **links, "faces": found})

    def _photo(self, request: Request) -> IndexedPhoto:
        photo = self._index.photo(request.path_params["id"])
        return _found(photo if photo and photo.width else None)

    def _face(self, request: Request) -> IndexedFace:
        """The face, in the copy of its photo that the address names, if it names one."""
        face_id, copy = request.path_params["id"], parse(request.query_params, CROP).get("photo")
        if copy is None:
            return _found(self._index.face(face_id))
        return _found(next((f for f in self._index.faces_of(copy) if f.id == face_id), None))

    async def crop(self, request: Request) -> Response:
        def draw() -> bytes:
            face = self._face(request)
            return pictures.face_picture(face, face.digest)

        return await self._jpeg(request, draw)

    async def picture(self, request: Request) -> Response:
        if (size := request.path_params["size"]) not in pictures.PHOTO_SIDES:
            raise HTTPException(404)

        def draw() -> bytes:
            photo = self._photo(request)
            if size == "small":
                return pictures.small_picture(photo.path, photo.digest)
            return pictures.whole_picture(photo.path, photo.digest, pictures.PHOTO_SIDES[size])

        return await self._jpeg(request, draw)

    async def _jpeg(self, request: Request, draw: Callable[[], bytes]) -> Response:
        async with self._decoders:
            if await request.is_disconnected():  # the head has turned on while this waited
                return Response(status_code=204)
            content = await to_thread.run_sync(draw)
        # A path keeps its id when it is edited, so only an address that names the content is kept.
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
        return _json(
            {
                "faces": await to_thread.run_sync(
                    _example, self._index, upload, limiter=self._decoders
                )
            }
        )


def _found(row: T | None) -> T:
    if row is None:
        raise HTTPException(404, "The index holds no such id. It may have been scanned again.")
    return row


def _version(digest: bytes | None) -> str:
    return (digest or b"").hex()[:12]


def _photo_links(photo_id: int, digest: bytes | None) -> dict[str, object]:
    links = {
        size: f"/api/photos/{photo_id}/{size}.jpg?v={_version(digest)}"
        for size in pictures.PHOTO_SIDES
    }
    return {"photo_id": photo_id, **links}


def _photo_row(photo: IndexedPhoto) -> dict[str, object]:
    return row_of(photo) | _photo_links(photo.id, photo.digest)


def _face_row(face: IndexedFace) -> dict[str, object]:
    version = f"{_version(face.digest)}-{face.x}-{face.y}"
    crop = f"/api/faces/{face.id}/crop.jpg?photo={face.photo_id}&v={version}"
    return row_of(face) | {"id": face.id, "crop": crop} | _photo_links(face.photo_id, face.digest)


def _example(index: Index, upload: io.BytesIO) -> list[dict[str, object]]:
    from indexer.analysis.analyzer import analyzer_for

    def decoded(shrink: Shrink, colour: bool) -> Photo:
        try:
            return decode(upload, shrink, colour)
        except Exception as error:  # decoders raise every kind of error on damaged files
            cause = UnreadablePhotoError.of(Path(), error).problem.cause
            raise UsageError(f"Can't read that file: {cause}.") from error

    def find(settings: "Settings") -> list[Face]:
        return analyzer_for(settings).examine(decoded).faces

    found = examples.faces_found(find, index.example_settings())
    if not (posed := [*filter(examples.has_pose, found)]):
        lack = "No face has a clear pose" if found else "No face was found"
        raise HTTPException(422, f"{lack}. Try a closer crop, or turn the head by hand.")
    largest = sorted(posed, key=lambda face: -face.w * face.h)[:MAX_EXAMPLES]
    photo = decoded(lambda *_: min(map(crop_side, largest)) / EXAMPLE_SIDE, colour=True)
    crops = (
        base64.b64encode(jpeg(square_crop(photo, face), EXAMPLE_SIDE, 85)).decode()
        for face in largest
    )
    return [
        asdict(face) | {"crop": f"data:image/jpeg;base64,{crop}"}
        for face, crop in zip(largest, crops, strict=True)
    ]
