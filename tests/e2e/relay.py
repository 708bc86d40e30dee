"""A proxy in front of the S3 server, which notes each request and fails some on demand."""

import http.client
from dataclasses import dataclass, field

from loopback import LoopbackServer, QuietHandler


@dataclass
class Relayed:
    method: str
    path: str
    headers: dict
    sent: int
    received: int = 0
    refuse: int | None = None  # a status to answer with, in the server's place
    body: bytes = b""  # with that status
    reply_headers: dict = field(default_factory=dict)
    lose_answer: bool = False


class Handler(QuietHandler):
    def relay(self):
        relay = self.server.owner
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Relayed(self.command, self.path, dict(self.headers), len(body))
        relay.log.append(request)
        relay.tamper(request)
        status, answer = request.refuse, b"" if self.command == "HEAD" else request.body
        headers = [("Content-Length", len(answer)), *request.reply_headers.items()]
        if not status:
            upstream = http.client.HTTPConnection("127.0.0.1", relay.upstream_port)
            upstream.request(self.command, self.path, body or None, request.headers)
            reply = upstream.getresponse()
            status, headers, answer = reply.status, reply.getheaders(), reply.read()
            upstream.close()
        request.received = len(answer)
        self.close_connection = request.lose_answer
        if request.lose_answer:
            return
        self.send_response_only(status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(answer)

    do_GET = do_HEAD = do_PUT = do_DELETE = relay


class Relay:
    def __init__(self, upstream_port):
        self.upstream_port = upstream_port
        self.log = []
        self.tamper = lambda request: None
        self.server = LoopbackServer(Handler, self)
        self.url = self.server.url

    def take_packs(self, method):
        """The requests for packs since the last call."""
        log, self.log = self.log, []
        return [each for each in log if each.method == method and each.path.endswith(".bin")]

    def stop(self):
        self.server.stop()
