"""Listens on this machine alone, and keeps other sites' pages out."""

import socket
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import PlainTextResponse
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from indexer.errors import IndexerError
from indexer.retrieval.api import Index
from indexer.web.api import ERROR_HANDLERS, Api

HOST, USUAL_PORT = "127.0.0.1", 8765
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        raise IndexerError(
            f"Can't listen on port {port}: {error.strerror}. Try another."
        ) from error


def gallery(index: Index, names_db: bool = False) -> Starlette:
    """The gallery's app. With `names_db`, the command line that the page shows has `--db`."""
    page = Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    hosts = Middleware(TrustedHostMiddleware, [HOST, "localhost"], www_redirect=False)
    return Starlette(
        routes=[*Api(index, names_db).routes(), page],
        middleware=[hosts, Middleware(_OwnPageOnly)],
        exception_handlers=ERROR_HANDLERS,
    )


def run_gallery(index: Index, listener: socket.socket, names_db: bool) -> None:
    config = uvicorn.Config(
        gallery(index, names_db), log_level="error", lifespan="off", timeout_graceful_shutdown=1
    )
    uvicorn.Server(config).run([listener])


class _OwnPageOnly:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                headers.setdefault("Cache-Control", "no-cache")
            await send(message)

        asked = Headers(scope=scope)
        own = f"http://{asked['host']}"
        foreign = asked.get("origin", own) != own or asked.get("sec-fetch-site", "").endswith(
            "-site"
        )
        refused = foreign and scope["path"].startswith("/api/")
        app = (
            PlainTextResponse("Only the gallery's own page may ask.", 403) if refused else self._app
        )
        await app(scope, receive, send_guarded)
