"""A real nginx on loopback, with one server block."""

import socket
import subprocess

from bench.servers import free_port
from programs import until

CONFIG = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  access_log access.log combined; default_type application/octet-stream;
  client_body_temp_path .; fastcgi_temp_path .; proxy_temp_path .; scgi_temp_path .; uwsgi_temp_path .;
  {http}
  server {{ listen 127.0.0.1:{port} {listen}; root "{root}"; {server} }}
}}
"""
RECOMMENDED = """
location / { add_header Cache-Control "public, max-age=31536000, immutable, no-transform"; }
location /channels/ { add_header Cache-Control "no-cache, no-transform"; etag off; if_modified_since off; }
"""


class Nginx:
    """It ends with the world."""

    def __init__(self, world, server=RECOMMENDED, root=None, http="", listen=""):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        folder = world.root / f"nginx-{self.port}"
        folder.mkdir()
        self.log = folder / "access.log"
        config = CONFIG.format(port=self.port, root=root or world.repo, server=server, http=http, listen=listen)
        (folder / "nginx.conf").write_text(config)
        world.started.append(subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "errors.log"]))
        until(self.listens)

    def catch_up(self):
        """It logs a reply after sending it, but being one process, before it takes the next connection."""
        with socket.create_connection(("127.0.0.1", self.port)) as probe:
            probe.shutdown(socket.SHUT_WR)
            probe.recv(1)

    def listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
