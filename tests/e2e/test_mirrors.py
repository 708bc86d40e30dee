"""Mirrors: which one is used, and what happens when one misbehaves."""

import json
import shutil
import socket

import pytest
from origin import Origin
from programs import LEAN, noise

BIG = noise(3_000_000, 1)
TREE = {"big": BIG, "small": noise(100_000, 2)}


@pytest.fixture
def mirror(world):
    """Makes a server of the repo, or of a copy of it as it is now."""
    made = []

    def make(frozen=False):
        folder = shutil.copytree(world.repo, world.root / f"copy-{len(made)}") if frozen else world.repo
        made.append(Origin(folder))
        return made[-1]

    yield make
    for each in made:
        each.stop()


def sign(world, *arguments, **options):
    return world.ops("mirrors", *arguments, "--repo", world.repo, "--key", world.key, **options)


def installed_with(world, mirror, count=1):
    world.publish("1", TREE)
    mirrors = [mirror() for _ in range(count)]
    sign(world, *(each.url for each in mirrors))
    world.install()
    world.origin.take_bytes()
    return mirrors


def pack_bytes(origin):
    return sum(exchange.sent for exchange in origin.log if exchange.is_pack)


def damage(exchange):
    if exchange.is_pack:
        exchange.body = bytes(len(exchange.body))


def test_the_list_is_checked_and_outlives_a_publish(world):
    world.publish("1", {"a": "1"})
    assert "http://" in sign(world, "ftp://127.0.0.1/game", ok=False).stderr
    assert "hunter2" not in sign(world, "https://me:hunter2@127.0.0.1/game", ok=False).stderr
    assert "at most 8" in sign(world, *(f"http://127.0.0.1/{n}" for n in range(9)), ok=False).stderr
    assert "--none" in sign(world, ok=False).stderr

    def listed():
        return json.loads((world.repo / "channels/live").read_text().split("\n", 2)[2])["delivery"]["mirrors"]

    sign(world, "http://127.0.0.1/a/", "http://127.0.0.1/a", "http://127.0.0.1/b")
    world.publish("2", {"a": "2"})
    assert listed() == ["http://127.0.0.1/a", "http://127.0.0.1/b"]
    sign(world, "--none")
    assert listed() == []


def test_the_faster_host_is_found_with_no_byte_sent_twice_and_is_remembered(world, mirror):
    config = LEAN + '[[rule]]\nmatch = ["late"]\npriority = "on-demand"\n'
    world.publish("1", {**TREE, "late": noise(300_000, 3)}, config)
    fast = mirror()
    sign(world, fast.url)
    world.origin.rate = 200_000
    world.install("--fill")
    assert pack_bytes(fast) > 2_000_000
    assert pack_bytes(fast) + pack_bytes(world.origin) < 3_150_000
    world.origin.take_bytes()
    assert world.cat("late") == noise(300_000, 3)
    assert world.origin.log == []


def test_a_blocked_read_is_never_used_for_measuring(world, mirror):
    (other,) = installed_with(world, mirror)
    world.origin.rate = 2_000_000
    assert world.cat("big") == BIG
    assert other.log == []


@pytest.mark.parametrize(
    "mishap",
    [
        lambda exchange: exchange.replace(404),
        lambda exchange: exchange.replace(503, Retry_After="600"),
        lambda exchange: exchange.replace(200, b"<html>Sign in</html>"),
        lambda exchange: setattr(exchange, "cut_after", 70_000),
        damage,
    ],
    ids=["lags", "overloaded", "portal", "cuts", "damages"],
)
def test_a_read_passes_over_two_hosts_that_misbehave(world, mirror, mishap):
    bad, good = installed_with(world, mirror, 2)
    world.origin.tamper = bad.tamper = mishap
    assert world.cat("big") == BIG
    assert pack_bytes(good) > 2_500_000
    assert len(world.origin.log) + len(bad.log) <= 8


def test_a_host_that_sends_damage_is_left_in_mid_reply(world, mirror):
    installed_with(world, mirror)
    world.origin.tamper, world.origin.rate = damage, 200_000
    assert world.cat("big") == BIG
    assert pack_bytes(world.origin) < 1_500_000


def test_damage_everywhere_is_an_error(world, mirror):
    (other,) = installed_with(world, mirror)
    world.origin.tamper = other.tamper = damage
    assert "damaged" in world.sprout("cat", world.game, "small", ok=False).stderr


def test_a_trickle_is_taken_over(world, mirror):
    (other,) = installed_with(world, mirror)
    world.origin.rate = 1000  # too fast to count as stalled, and 100 s for this file
    assert world.cat("small") == TREE["small"]
    assert pack_bytes(other) > 50_000


def test_a_silent_first_address_holds_up_neither_reads_nor_the_channel(world, mirror):
    installed_with(world, mirror)
    world.origin.stop()
    with socket.create_server(("127.0.0.1", world.origin.port)):
        assert world.cat("small") == TREE["small"]
        world.publish("2", {**TREE, "new": "2"})
        world.sprout("update", world.game)
        assert world.cat("new") == b"2"


@pytest.mark.portable
def test_with_the_first_address_down_the_newest_copy_of_the_channel_counts(world, mirror):
    world.publish("1", TREE)
    lagging, fresh = mirror(frozen=True), mirror()
    sign(world, lagging.url, fresh.url)
    shutil.copy(world.repo / "channels/live", lagging.folder / "channels")
    world.install()
    world.publish("2", {**TREE, "new": noise(50_000, 4)})
    world.origin.stop()
    world.sprout("update", world.game, "--all")
    assert world.status()["version"] == "2" and world.status()["complete"]


def test_a_mirror_cannot_replace_the_channel(world, mirror):
    (other,) = installed_with(world, mirror)
    world.origin.tamper = lambda exchange: exchange.replace(404)
    other.tamper = lambda exchange: exchange.replace(200, exchange.whole.replace(b'"mirrors":[', b'"mirrors":["x",'))
    assert world.origin.url in world.sprout("update", world.game, ok=False).stderr
    assert json.loads((world.game / ".sprout/delivery.json").read_text())["delivery"]["mirrors"] == [other.url]


def test_a_mirror_that_is_down_does_not_hide_that_the_release_is_gone(world, mirror):
    (other,) = installed_with(world, mirror)
    other.stop()
    shutil.rmtree(world.repo / "packs")
    assert "sprout update" in world.sprout("cat", world.game, "small", ok=False).stderr
