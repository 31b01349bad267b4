"""The board's HTTP server: a static page, and a WebSocket that requires the secret key."""

import asyncio
import json
import re
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, HTTPError, RequestHandler
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from tulips.replay import MAX_REPLAY_BYTES
from tulips.web.board.config import BoardConfig
from tulips.web.board.connection import Connection
from tulips.web.bundle import bundle_page
from tulips.web.serialization import Json

MAX_CONNECTIONS = 64
# The largest replay in Base64, plus the rest of its request.
MAX_MESSAGE_BYTES = MAX_REPLAY_BYTES * 4 // 3 + 4096
# Any port is accepted, because a port forward changes it. Other names may be DNS rebinding.
_LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?")
_RESPONSE_HEADERS = {
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # The rest of the policy is in the page's meta element, where this directive is not allowed.
    "Content-Security-Policy": "frame-ancestors 'none'",
}


@dataclass
class _ServerState:
    config: BoardConfig
    key: str = field(default_factory=secrets.token_urlsafe)
    # For the browser's command line, which other users can read. It is exchanged for `key` once.
    one_time_token: str | None = field(default_factory=secrets.token_urlsafe)
    connections: dict[WebSocketHandler, Connection] = field(default_factory=dict)


class _BaseHandler(RequestHandler):
    def initialize(self, state: _ServerState) -> None:
        self.state = state

    def set_default_headers(self) -> None:
        for name, value in _RESPONSE_HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        host = self.request.headers.get("Host", "")
        origin = self.request.headers.get("Origin", f"http://{host}")
        if not _LOOPBACK_HOST.fullmatch(host) or origin != f"http://{host}":
            raise HTTPError(403)

    def has_key(self, expected_key: str | None) -> bool:
        key = self.request.query_arguments.get("key", [b""])[-1]
        return expected_key is not None and secrets.compare_digest(key, expected_key.encode())

    def write_error(self, status_code: int, **kwargs: Any) -> None:
        self.set_header("Content-Type", "text/plain")
        self.finish(f"{status_code}. Open the whole address that tulips board printed.\n")


class _PageHandler(_BaseHandler):
    def get(self) -> None:
        """Serve the page, which holds no data. Without a key, it uses the one that it stored."""
        if self.request.path != "/":
            raise HTTPError(404)
        if self.has_key(self.state.one_time_token):
            self.state.one_time_token = None
            self.redirect(f"/?key={self.state.key}")
        elif self.request.query and not self.has_key(self.state.key):
            raise HTTPError(403)
        else:
            self.write(bundle_page("board", connect_source=f"ws://{self.request.host}/socket"))


class _SocketHandler(_BaseHandler, WebSocketHandler):
    def prepare(self) -> None:
        super().prepare()
        if not self.has_key(self.state.key):
            raise HTTPError(403)

    def open(self, *args: str, **kwargs: str) -> None:
        self.set_nodelay(True)
        self.state.connections[self] = Connection(self.state.config, self._send_json)
        if len(self.state.connections) > MAX_CONNECTIONS:
            self.close(1013, f"This board serves at most {MAX_CONNECTIONS} tabs.")

    def on_message(self, message: str | bytes) -> None:
        try:
            self.state.connections[self].handle_request(json.loads(message))
        except ValueError, TypeError, KeyError, OverflowError, RecursionError:
            self.close(1008, "The board received a malformed request.")

    def on_close(self) -> None:
        if connection := self.state.connections.pop(self, None):
            connection.close()

    async def _send_json(self, message: Json) -> None:
        with suppress(WebSocketClosedError):
            await self.write_message(json.dumps(message, separators=(",", ":")))


async def serve_board(config: BoardConfig, port: int, on_ready: Callable[[str, str], None]) -> None:
    """Serve on `port`, or on a free one if it is 0, until cancelled.

    `on_ready` receives the URL with the key, and the URL with the one-time token.
    """
    try:
        sockets = bind_sockets(port, "127.0.0.1", socket.AF_INET)
    except OSError as error:
        raise ValueError(f"cannot listen on --port {port}: {error.strerror}") from None
    state = _ServerState(config)
    application = Application(
        [("/socket", _SocketHandler, {"state": state}), (".*", _PageHandler, {"state": state})],
        websocket_max_message_size=MAX_MESSAGE_BYTES,
        # Tornado's default would log each URL with its key.
        log_function=lambda _: None,
    )
    # No request has a body, and Tornado would buffer 100 MB of one before any check.
    HTTPServer(application, max_body_size=0).add_sockets(sockets)
    url_prefix = f"http://127.0.0.1:{sockets[0].getsockname()[1]}/?key="
    on_ready(f"{url_prefix}{state.key}", f"{url_prefix}{state.one_time_token}")
    await asyncio.Event().wait()
