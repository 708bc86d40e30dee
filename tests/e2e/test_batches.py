"""Several ranges in one request, and HTTP/2, on real servers."""

import json
import re
from collections import namedtuple

import pytest
from nginx import Nginx
from programs import noise, snapshot, until
from relay import Relay
from test_tls import certificate

TREE = {f"{number:03}": noise(6000, number) for number in range(400)}
MISSING = 200 * 6000
LOG = "log_format brief '$request_method $server_protocol $status $connection $body_bytes_sent $uri $http_range';"
# On loopback all the ranges could arrive before the probe's answer does.
PACE = "map $request_method $paced { GET 1; } limit_req_zone $paced zone=paced:1m rate=300r/s;"
Request = namedtuple("Request", "method protocol status connection size path ranges")


class Server:
    def __init__(self, world, directives="", http2=False):
        self.options = []
        if http2:
            self.options = ["--ca", certificate(world.root, "host", "IP:127.0.0.1")]
            directives += f'ssl_certificate "{world.root}/host.pem"; ssl_certificate_key "{world.root}/host.key";'
        directives += "access_log brief.log brief; limit_req zone=paced burst=1000;"
        self.nginx = nginx = Nginx(world, directives, http=LOG + PACE, listen="ssl http2" if http2 else "")
        self.log = nginx.log.with_name("brief.log")
        world.origin.url = nginx.url.replace("http", "https") if http2 else nginx.url

    def requests(self):
        self.nginx.catch_up()
        return [Request(*line.split()) for line in self.log.read_text().splitlines() if "/packs/" in line]


def lose_every_other_file(world, *options):
    """Returns the build."""
    build = world.publish("1", TREE)
    world.install("--plain", *options)
    for name in sorted(TREE)[::2]:
        (world.game / name).unlink()
    return build


def repair(world, server):
    """Returns the requests for the ranges, and the probes."""
    build = lose_every_other_file(world, *server.options)
    before = len(server.requests())
    world.sprout("repair", world.game)
    assert snapshot(world.game) == snapshot(build)
    requests = server.requests()[before:]
    return ([each for each in requests if each.method == method] for method in ("GET", "HEAD"))


@pytest.mark.parametrize("http2", [False, True])
def test_nginx_is_asked_for_many_ranges_at_once(world, http2):
    gets, probes = repair(world, Server(world, http2=http2))
    assert len(probes) == 1 and len(gets) < 150
    assert any("," in each.ranges for each in gets)
    assert sum(int(each.size) for each in gets) < 1.1 * MISSING


def test_without_that_http2_carries_many_requests_on_one_connection(world):
    gets, probes = repair(world, Server(world, "max_ranges 1;", http2=True))
    assert len(probes) == 1 and not any("," in each.ranges for each in gets)
    assert {each.protocol for each in gets} == {"HTTP/2.0"}
    assert len({each.connection for each in gets}) <= 20


@pytest.mark.parametrize("directives", ["max_ranges 2;", 'if ($http_range ~ ",.*,") { return 400; }'])
def test_a_host_that_passes_the_probe_and_then_declines_is_not_asked_again(world, directives):
    gets, probes = repair(world, Server(world, directives))
    assert len(probes) == 1
    assert 1 <= sum(each.status != "206" for each in gets) <= 16


def test_s3_costs_one_probe_with_no_body(world, bucket, s3):
    readable = {"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject", "Resource": f"arn:aws:s3:::{bucket}/*"}
    s3.request("PUT", f"{bucket}?policy=", json.dumps({"Version": "2012-10-17", "Statement": [readable]}).encode())
    relay = Relay(s3.port)
    world.origin.url = f"{relay.url}/{bucket}/game"
    build = lose_every_other_file(world)
    relay.log.clear()
    world.sprout("repair", world.game)
    relay.stop()
    assert snapshot(world.game) == snapshot(build)
    assert [each.method for each in relay.log if "," in each.headers.get("Range", "")] == ["HEAD"]
    assert sum(each.received for each in relay.log) < 1.1 * MISSING


@pytest.mark.only("linux")
def test_under_http2_fill_gives_way_by_closing_its_connection(world):
    tree = {"a": noise(6_000_000, 1), "z": noise(60_000, 2)}
    world.publish("1", tree)
    server = Server(world, "limit_rate 200k;", http2=True)
    world.install(*server.options)
    before = len(server.requests())
    mount = world.mount()
    until(lambda: world.status()["present"] > 100_000)
    assert (mount / "z").read_bytes() == tree["z"]
    present = world.status()["present"]
    until(lambda: world.status()["present"] > present + 100_000)
    world.sprout("stop", world.game)

    def fill():
        spans = [(each, *map(int, re.findall(r"\d+", each.ranges))) for each in server.requests()[before:]]
        return [each for each, first, last in spans if last - first > 900_000]

    until(lambda: len(fill()) >= 2)
    cut = fill()[0]
    later = server.requests()[server.requests().index(cut) + 1 :]
    assert cut.protocol == "HTTP/2.0" and int(cut.size) < 5_000_000
    assert later and all(each.connection != cut.connection for each in later)
