"""A slow link in front of any web server, so that Sprout and a peer can be given the same one."""

import contextlib
import socket
import socketserver
import threading
import time
from collections.abc import Iterator

SLICES_A_SECOND = 100


class Link(socketserver.ThreadingTCPServer):
    """All connections share the rate. A request costs a round trip, and so does a new connection."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, server_port: int) -> None:
        super().__init__(("127.0.0.1", 0), _Connection)
        self.server_port = server_port
        self.url = f"http://127.0.0.1:{self.server_address[1]}/"
        self.rate = 0  # bytes a second; zero for no limit
        self.latency = 0.0
        self.carried = 0  # bytes
        self.arrivals: list[tuple[float, int]] = []  # when the server sent how much, since the link was shaped
        self.line = self  # the link whose rate this one shares
        self._free_at = 0.0
        self._lock = threading.Lock()

    def shape(self, rate: int, latency: float) -> None:
        self.rate, self.latency, self.carried, self.arrivals = rate, latency, 0, []

    def carry(self, size: int) -> None:
        rate = self.rate
        with self._lock:
            self.carried += size
            self.arrivals.append((time.monotonic(), size))
            if rate == 0:
                return
            # A thread that wakes late may catch up by one slice, or the link would be slower than its rate.
            now = time.monotonic()
            self._free_at = max(self._free_at, now - 1 / SLICES_A_SECOND) + size / rate
            pause = self._free_at - now
        time.sleep(max(0.0, pause))


class _Connection(socketserver.BaseRequestHandler):
    server: Link

    def handle(self) -> None:
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        time.sleep(self.server.latency)
        with socket.create_connection(("127.0.0.1", self.server.server_port)) as upstream:
            threading.Thread(target=self._pass_requests, args=[upstream], daemon=True).start()
            with contextlib.suppress(OSError):
                while data := upstream.recv(self.server.rate // SLICES_A_SECOND or 1 << 20):
                    self.server.line.carry(len(data))
                    self.request.sendall(data)

    def _pass_requests(self, upstream: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while data := self.request.recv(1 << 16):
                time.sleep(self.server.latency)
                upstream.sendall(data)
            upstream.shutdown(socket.SHUT_RDWR)


@contextlib.contextmanager
def link_to(server_port: int) -> Iterator[Link]:
    with Link(server_port) as link:
        threading.Thread(target=link.serve_forever, daemon=True).start()
        try:
            yield link
        finally:
            link.shutdown()
