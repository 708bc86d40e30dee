"""sprout_get_forecast, from a game on a real line."""

import subprocess

import pytest
from obedient import COARSEST, COUNTING, HIGH, KNOWN, LOW, NO_RATE, NOT_FOUND, OFFLINE, Need, Obedient
from programs import noise
from pytest import approx
from reader import install_without_fill, publish_reader

RULES = """
[[rule]]
match = "data"
priority = "on-demand"
[[rule]]
match = "data/town/*"
tags = ["town"]
[[rule]]
match = "data/town/hall"
stand_in = { file = "lod/{stem}" }
[[rule]]
match = "lod"
exclude = true
"""
TREE = {
    "data/town/hall": noise(300_000, 1),
    "data/town/map": noise(100_000, 2),
    "data/music": noise(400_000, 3),
    "data/words": b"a" * 1_000_000,
    "lod/hall": noise(20_000, 4),
}
TOWN = Need(tag="town", level=COARSEST)


def install(world, platform):
    publish_reader(world, platform, TREE, RULES)
    install_without_fill(world)


@pytest.mark.portable
def test_it_counts_the_wire_bytes_that_are_missing_and_downloads_none(world, platform):
    install(world, platform)
    with Obedient(world) as game:
        assert game.glance(TOWN)[1:4] == (COUNTING, -1, -1)
        assert game.forecast(TOWN)[1:6] == (NO_RATE, -1, -1, 120_000, 420_000)
        assert game.forecast(Need("data/town"), Need("data/town/map")).playable_bytes == 400_000
        assert 0 < game.forecast(Need("data/words")).playable_bytes < 1000
        part = game.forecast(Need("data/music", offset=200_000, size=1))
        assert 0 < part.playable_bytes <= 64_000 and part.complete_bytes == 400_000
        assert game.forecast(Need("data/music", offset=400_000)).playable == 0
        assert game.forecast(Need("data/none")).status == game.forecast(Need(tag="none")).status == NOT_FOUND
        assert world.origin.take_bytes() < 10_000

        game.ask("read", "data/town/hall")
        assert game.forecast(TOWN, when=lambda got: got.complete_bytes == 100_000).playable_bytes == 100_000
        game.ask("read", "data/town/map")
        assert game.forecast(TOWN, when=lambda got: got.complete == 0)[1:4] == (KNOWN, 0, 0)


def test_on_a_slow_line_it_counts_what_goes_first_and_runs_down_to_zero(world, platform):
    publish_reader(world, platform, TREE | {"data/music": noise(1_500_000, 3)}, RULES)
    line = ["--port", "0", "--rate", "300KB/s", "--latency", "20ms"]
    server = world.start("sprout-ops", "serve", world.repo, *line, stdout=subprocess.PIPE, encoding="utf-8")
    install_without_fill(world)
    world.origin.url = server.stdout.readline().strip()
    world.install()
    with Obedient(world) as game:
        game.prefetch("data/town", LOW)
        game.prefetch("data/music", HIGH)
        town = Need(tag="town")
        behind = game.forecast(town, priority=LOW, when=lambda got: got.outlook == KNOWN and got.ahead > 0)
        assert behind.playable == approx((behind.playable_bytes + behind.ahead) / behind.rate)
        assert behind.ahead <= 1_500_000 and 0 < behind.rate < 400_000
        assert game.forecast(town, priority=HIGH).ahead == 0, "the newest of a priority goes first"
        assert [game.event(), game.event()] == [(0, ""), (0, "")]
        assert game.forecast(town, priority=LOW, when=lambda got: got.playable == 0).complete_bytes == 0


def test_after_an_update_it_counts_the_patch(world, platform):
    install(world, platform)
    world.cat("data/music")
    edited = bytearray(TREE["data/music"])
    edited[::20_000] = bytes(20)
    publish_reader(world, platform, {**TREE, "data/music": bytes(edited)}, RULES, version="2")
    world.sprout("update", world.game)
    with Obedient(world) as game:
        said = game.forecast(Need("data/music")).complete_bytes
        world.origin.take_bytes()
        assert game.real_path("data/music").read_bytes() == edited
        assert 0 < said == world.origin.take_bytes() < 10_000


def test_it_says_when_the_server_is_gone(world, platform):
    install(world, platform)
    with Obedient(world) as game:
        game.ask("read", "data/town/map")
        assert game.forecast(TOWN).outlook == KNOWN
        world.origin.stop()
        game.prefetch("data/town")
        assert game.forecast(TOWN, when=lambda got: got.outlook == OFFLINE)[2:5] == (-1, -1, 20_000)
        assert game.forecast(Need("data/town/map"))[1:4] == (KNOWN, 0, 0)


def test_a_build_is_there_at_once(world, platform):
    with Obedient(world, publish_reader(world, platform, TREE, RULES)) as game:
        assert game.glance(TOWN, Need("data"))[:4] == (0, KNOWN, 0, 0)
        assert game.glance(Need("none")).status == NOT_FOUND
