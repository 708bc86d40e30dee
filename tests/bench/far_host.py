"""A web server that is a long way from the lab's players, over HTTP/1.1 and HTTP/2."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from bench.harness import TEST_BIN, Failure, call
from bench.netlab import ROUTER_WAN, Host, Lab

ADDRESS = "198.51.100.3"
DELAY_LINE = TEST_BIN / "delay_line"


@contextlib.contextmanager
def far_host(lab: Lab, round_trip_ms: int) -> Iterator[Host]:
    """It lies behind the lab's origin, where each of its frames waits half of the round trip."""
    with contextlib.closing(Host(ADDRESS, lab.router)) as far:
        lab.origin.ip(f"link add name far up type veth peer name eth0 netns {far.pid}")
        far.ip(f"address add {ADDRESS}/24 dev eth0", "link set dev eth0 up", f"route add default via {ROUTER_WAN}")
        with lab.origin.running(DELAY_LINE, "eth0", "far", str(round_trip_ms // 2)) as line:
            if not line.stdout or not line.stdout.readline():
                raise Failure("the delay line did not start; this kernel may lack packet sockets")
            yield far


def offer_http2(scratch: Path) -> tuple[str, Path]:
    """What makes a server block of nginx speak HTTP/2 on port 443, and the certificate to trust."""
    key, certificate = scratch / "host.key", scratch / "host.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=far"
    call(*make.split(), "-addext", f"subjectAltName=IP:{ADDRESS}", "-keyout", key, "-out", certificate)
    return f'listen 443 ssl http2; ssl_certificate "{certificate}"; ssl_certificate_key "{key}";', certificate
