"""A web server on loopback that counts what it sends, and misbehaves on request."""

import socket
import time
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from bench.servers import free_port
from loopback import LoopbackServer, QuietHandler


@dataclass
class Exchange:
    """One request, and the reply that a `tamper` function may change."""

    path: str
    asked: dict
    status: int = 404
    body: bytes = b""
    whole: bytes = b""
    headers: dict = field(default_factory=dict)
    cut_after: int | None = None
    lingers: bool = False  # once it is cut, the connection stays open
    endless: bool = False  # the body comes again and again
    sent: int = 0
    at: float = field(default_factory=time.monotonic)

    @property
    def is_pack(self):
        return self.path.startswith("/packs/")

    def replace(self, status, body=b"", **headers):
        self.status, self.body = status, body
        self.headers = {name.replace("_", "-"): value for name, value in headers.items()}


class Handler(QuietHandler):
    def handle(self):
        self.server.owner.connections.append(self.connection)
        try:
            super().handle()
        except OSError:
            pass

    def do_GET(self):
        origin = self.server.owner
        exchange = Exchange(self.path, dict(self.headers))
        if (file := origin.folder / urlsplit(self.path).path.lstrip("/")).is_file():
            exchange.status = 200
            exchange.body = exchange.whole = file.read_bytes()
            if asked := self.headers["Range"]:
                first, last = map(int, asked.removeprefix("bytes=").split("-"))
                exchange.replace(206, exchange.whole[first : last + 1], Content_Range=f"bytes {first}-{last}/*")
        origin.log.append(exchange)
        origin.tamper(exchange)
        self.send_response_only(exchange.status)
        for name, value in {"Date": self.date_time_string(), **exchange.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", 2**60 if exchange.endless else len(exchange.body))
        self.end_headers()
        body = exchange.body[: exchange.cut_after]
        self.close_connection = exchange.cut_after is not None
        while exchange.sent < len(body):
            part = body[exchange.sent : exchange.sent + (origin.rate // 100 if origin.rate else len(body))]
            time.sleep(0.01 if origin.rate else 0)
            exchange.sent += len(part)
            self.wfile.write(part)
        while exchange.endless:
            self.wfile.write(body)
        if exchange.lingers:
            self.rfile.read()


class Origin:
    def __init__(self, folder):
        self.folder = folder
        self.log = []
        self.connections = []
        self.tamper = lambda exchange: None
        self.rate = None  # bytes a second, for each connection
        self.port = free_port()
        self.server = None
        self.start()
        self.url = self.server.url

    def start(self):
        self.server = LoopbackServer(Handler, self, self.port)

    def stop(self):
        if self.server:
            self.server.stop()
            self.server = None
        for connection in self.connections:
            try:
                connection.shutdown(socket.SHUT_RDWR)
            except OSError:
                pass

    def take_bytes(self):
        """What was sent since the last call."""
        log, self.log = self.log, []
        return sum(exchange.sent for exchange in log)
