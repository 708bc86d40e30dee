"""What the tests' own web servers share."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class QuietHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass


class LoopbackServer(ThreadingHTTPServer):
    """Answers on threads of its own until it is stopped. A handler finds `owner` in `self.server`."""

    request_queue_size = 100

    def __init__(self, handler, owner, port=0):
        super().__init__(("127.0.0.1", port), handler)
        self.owner = owner
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()
