"""Web servers on loopback, which count what they send."""

import collections
import contextlib
import json
import shutil
import socket
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.harness import BIN, Word, running, wait_until

NGINX_CONFIG = """
daemon off; master_process off; pid nginx.pid; events {{ worker_connections 1000; }}
http {{
  log_format counted '{{"bytes": $bytes_sent}}';
  access_log requests.log counted; sendfile on;
  client_body_temp_path .; fastcgi_temp_path .; proxy_temp_path .; scgi_temp_path .; uwsgi_temp_path .;
  {servers}
}}
"""


@dataclass(frozen=True)
class Server:
    port: int
    log: Path
    address: str = "127.0.0.1"

    @property
    def url(self) -> str:
        return f"http://{self.address}:{self.port}/"

    def replies(self) -> list[int]:
        """The size of each reply that has ended."""
        return [json.loads(line)["bytes"] for line in self.log.read_text().splitlines()]


_reserved: collections.deque[socket.socket] = collections.deque(maxlen=100)


def free_port() -> int:
    """It stays bound but not listening, so the system gives it to no one else before its server starts or restarts."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    _reserved.append(holder)
    return int(holder.getsockname()[1])


@contextlib.contextmanager
def _serving(server: Server, *command: Word) -> Iterator[Server]:
    def listens() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", server.port)) == 0

    with running(*command):
        wait_until(listens, f"{command[0]} to listen")
        yield server


def nginx_with(servers: str, server: Server) -> contextlib.AbstractContextManager[Server]:
    """It runs in the folder of the server's log. Its sizes include the headers."""
    (server.log.parent / "nginx.conf").write_text(NGINX_CONFIG.format(servers=servers))
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    return _serving(server, program, "-p", server.log.parent, "-c", "nginx.conf", "-e", "errors.log")


def nginx(root: Path, scratch: Path) -> contextlib.AbstractContextManager[Server]:
    server = Server(free_port(), scratch / "requests.log")
    return nginx_with(f'server {{ listen 127.0.0.1:{server.port}; root "{root}"; autoindex on; }}', server)


def serve(repo: Path, scratch: Path, *options: str, port: int = 0) -> contextlib.AbstractContextManager[Server]:
    """`sprout-ops serve`, whose sizes are those of the bodies."""
    server = Server(port or free_port(), scratch / "requests.log")
    command: list[Word] = [BIN / "sprout-ops", "serve", repo, "--port", str(server.port), "--log", server.log]
    return _serving(server, *command, *options)
