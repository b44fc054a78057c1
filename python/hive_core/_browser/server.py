"""The live board's web server, which answers only the user who started it.

Any page in that user's browser can send requests to a loopback port, and so can other users of the
machine. So each request must carry the token, name this host, and come from no other origin.
"""

import json
import os
import secrets
import sys
from collections.abc import Callable
from contextlib import closing
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from string import Template
from threading import Event
from time import sleep
from typing import Any
from urllib.parse import parse_qsl

from hive_core._browser import library
from hive_core._browser.live import LiveStudy
from hive_core._errors import HiveError
from hive_core._page import frame
from hive_core._page.static import SCRIPTS, asset, script_hash

MOST_BYTES = 8_000_000
"""The size of the largest request, which is a record to open."""

_HOST = "127.0.0.1"
_SCRIPTS = (
    "analysis",
    "board",
    "explorer",
    "files",
    "forms",
    "library",
    "play",
    "server",
    "setup",
    "training",
    *SCRIPTS,
)
# A page that is reloaded is back within this time, so its review or search goes on.
_RELOAD_SECONDS = 1.0


class Server(ThreadingTCPServer):
    """Listens on a loopback port, or with port 0 on any that is free."""

    daemon_threads = True
    # On Windows this option would let another program take the port.
    allow_reuse_address = os.name == "posix"
    request_queue_size = 64

    def __init__(self, session: LiveStudy, port: int = 0) -> None:
        self.session = session
        self.visited = Event()
        """Set once a request has come with the token."""
        try:
            super().__init__((_HOST, port), _Handler)
        except OSError as error:
            raise HiveError(f"can't listen on port {port}: {error.strerror}") from None
        port = self.server_address[1]
        self.token = secrets.token_urlsafe(24)
        self.address = f"http://{_HOST}:{port}/?token={self.token}"
        self.hosts = {f"{name}:{port}".removesuffix(":80") for name in (_HOST, "localhost")}
        # The scripts import one another, so an import map adds the token to those addresses too.
        imports = {f"/{name}.js": f"/{name}.js?token={self.token}" for name in _SCRIPTS}
        import_map = json.dumps({"imports": imports})
        page = Template(_own("board.html")).substitute(
            style=asset("shared.css") + asset("hive.css") + _own("board.css"),
            definitions=frame.definitions(),
            import_map=import_map,
            token=self.token,
            most_bytes=MOST_BYTES,
        )
        # The files are read now, so that no request's path is looked up on the disk.
        self.files = {f"/{name}.js": ("text/javascript", _script(name)) for name in _SCRIPTS}
        self.files["/"] = ("text/html", page)
        self.policy = (
            f"default-src 'none'; script-src 'self' {script_hash(import_map)}; connect-src 'self'; "
            "style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; "
            "frame-ancestors 'none'"
        )

    def server_close(self) -> None:
        """Stop listening, and end the session."""
        super().server_close()
        self.session.close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A page may go away at any moment, which is no error."""
        if not isinstance(sys.exception(), ConnectionError | TimeoutError):
            super().handle_error(request, client_address)


class _RefusedError(Exception):
    def __init__(self, status: HTTPStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    # Otherwise an answer's body waits some 40 ms for the acknowledgement of its headers.
    disable_nagle_algorithm = True
    timeout = 60

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        fields = dict(parse_qsl(query))
        try:
            self._check_sender(fields.get("token", ""))
            self.server.visited.set()
            body = self._body()
            if self.command == "GET" and path in self.server.files:
                self._send(HTTPStatus.OK, *self.server.files[path])
            elif (self.command, path) == ("GET", "/events"):
                self._stream()
            elif (self.command, path) == ("POST", "/do"):
                self._answer(lambda: self._do(body))
            elif (self.command, path) == ("POST", "/open"):
                self._answer(lambda: library.open_record(self.server.session, body))
            elif (self.command, path) == ("POST", "/games"):
                self._answer(lambda: library.carry_out(self.server.session, _json(body)))
            else:
                raise _RefusedError(HTTPStatus.NOT_FOUND, "There is no such page.")
        except _RefusedError as refusal:
            # The request's body may be unread, so the connection can't be used again.
            self.close_connection = True
            self._send(refusal.status, "text/plain", f"{refusal}\n")

    do_POST = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """Nothing is logged: each request's line holds the token."""

    def _check_sender(self, token: str) -> None:
        hosts, origins = (self.headers.get_all(name, []) for name in ("Host", "Origin"))
        if len(hosts) != 1 or hosts[0].lower() not in self.server.hosts:
            raise _RefusedError(HTTPStatus.FORBIDDEN, "This server answers to no other host name.")
        if any(origin != f"http://{hosts[0].lower()}" for origin in origins):
            raise _RefusedError(HTTPStatus.FORBIDDEN, "This server answers only its own page.")
        if not secrets.compare_digest(token.encode(), self.server.token.encode()):
            reason = "Open the whole address that `hive-core board` printed, with its token."
            raise _RefusedError(HTTPStatus.FORBIDDEN, reason)

    def _body(self) -> bytes:
        length = ",".join(self.headers.get_all("Content-Length", ["0"]))
        if "Transfer-Encoding" in self.headers or not (length.isascii() and length.isdigit()):
            raise _RefusedError(HTTPStatus.LENGTH_REQUIRED, "A request must state its length.")
        if len(length) > len(str(MOST_BYTES)) or int(length) > MOST_BYTES:
            reason = f"A request may hold {MOST_BYTES:,} bytes at most."
            raise _RefusedError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, reason)
        body = self.rfile.read(int(length))
        if len(body) < int(length):
            raise _RefusedError(HTTPStatus.BAD_REQUEST, "The request was cut short.")
        return body

    def _do(self, body: bytes) -> dict[str, Any]:
        return self.server.session.carry_out(_json(body))

    def _answer(self, work: Callable[[], dict[str, Any]]) -> None:
        """A move that the rules forbid is an ordinary answer, with an `error` for the user."""
        reply: dict[str, Any]
        try:
            reply = {"answer": work()}
        except HiveError as error:
            reply = {"error": str(error)}
        # A search changes nothing, and the explorer makes one after each move.
        if "games" not in reply.get("answer", ()):
            reply["view"] = self.server.session.view()
        self._send(HTTPStatus.OK, "application/json", json.dumps(reply))

    def _stream(self) -> None:
        """Stream server-sent events. Empty ones are sent too, to detect a closed tab."""
        self.close_connection = True
        self._begin(HTTPStatus.OK, "text/event-stream")
        self.end_headers()
        with closing(self.server.session.events()) as events:
            try:
                for event in events:
                    line = f"data: {json.dumps(event)}" if event else ":"
                    self.wfile.write(f"{line}\n\n".encode())
            except OSError:
                sleep(_RELOAD_SECONDS)

    def _send(self, status: HTTPStatus, kind: str, text: str) -> None:
        body = text.encode()
        self._begin(status, kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def _begin(self, status: HTTPStatus, kind: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.send_header("Content-Security-Policy", self.server.policy)
        self.send_header("Cross-Origin-Resource-Policy", "same-origin")
        self.send_header("Referrer-Policy", "same-origin")
        self.send_header("X-Content-Type-Options", "nosniff")
        if self.close_connection:
            self.send_header("Connection", "close")


def _json(body: bytes) -> object:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        raise _RefusedError(HTTPStatus.BAD_REQUEST, "A command must be JSON.") from None


def _own(name: str) -> str:
    return asset(name, "hive_core._browser")


def _script(name: str) -> str:
    return asset(f"{name}.js") if name in SCRIPTS else _own(f"{name}.js")
