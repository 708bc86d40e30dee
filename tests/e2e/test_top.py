"""sprout top, and the speed caps that share its limiter."""

import json
import os
import pty
import select
import subprocess
import termios

import pytest
from obedient import NETWORK, Obedient
from programs import LEAN, noise, until
from reader import install_without_fill, publish_reader, report

RULES = """
[[rule]]
match = "data"
priority = "on-demand"
[[rule]]
match = "data/music"
tags = ["audio"]
[[rule]]
match = "menu"
priority = "boot"
"""
TREE = {"menu": noise(5000, 1), "data/map": noise(200_000, 2), "data/music": noise(3_000_000, 3)}
NO_LIMITS = {"in_play": False, "cap": 0, "throttle": 0, "cut": False}


def install(world, platform):
    publish_reader(world, platform, TREE, RULES)
    install_without_fill(world)


def hold(world, *switches):
    process = world.start("sprout", "top", world.game, "--json", *switches, stdout=subprocess.PIPE)
    return process, json.loads(process.stdout.readline())["limits"]


def sizes_asked(world):
    return [len(exchange.body) for exchange in world.origin.log if exchange.is_pack]


@pytest.mark.portable
def test_it_shows_the_queue_and_the_misses_of_a_running_game(world, platform):
    install(world, platform)
    with Obedient(world) as game:
        game.ask("read", "data/map")
        world.origin.rate = 50_000
        game.prefetch("data/music")
        seen = until(lambda: (got := world.top())["queue"]["bytes"]["wanted"] > 1_000_000 and got)
        assert seen["limits"]["in_play"] and seen["link"]["downloaded"] >= 200_000
        assert [(item["what"], item["urgency"]) for item in seen["queue"]["first"]] == [("data/music", "wanted")]
        assert seen["misses"]["last"][0]["what"] == "data/map"
        text = world.sprout("top", world.game).stdout.decode()
        assert "in play" in text and "data/music" in text and "\x1b" not in text


def test_a_cut_fails_downloads_is_shown_by_status_and_ends_with_a_killed_top(world, platform):
    install(world, platform)
    with Obedient(world) as game:
        process, limits = hold(world, "--cut")
        assert limits["cut"] and "network cut" in world.sprout("status", world.game).stdout.decode()
        world.origin.take_bytes()
        assert "sprout top" in world.sprout("update", world.game, ok=False).stderr
        game.prefetch("data/map")
        status, message = game.event()
        assert status == NETWORK and "sprout top" in message and world.origin.log == []
        process.kill()
        until(lambda: not world.status()["limits"]["cut"])
        assert game.ask("read", "data/map") == report("data/map", TREE["data/map"])


@pytest.mark.portable
def test_a_throttle_slices_requests_survives_sproutd_and_is_never_saved(world, platform):
    install(world, platform)
    process, limits = hold(world, "--throttle", "400KB/s")
    assert limits["throttle"] == 400_000
    world.kill_daemons()
    until(lambda: world.status()["limits"]["throttle"] == 400_000)
    assert world.cat("data/map") == TREE["data/map"]
    assert max(sizes_asked(world)) <= 50_001
    process.kill()
    until(lambda: world.status()["limits"] == NO_LIMITS)
    lines = world.sprout("top", world.game, "--throttle", "1MB/s", "--for", "100ms").stdout.decode().splitlines()
    assert lines and all("throttled to 1.0 MB/s" in line for line in lines)
    assert world.status()["limits"] == NO_LIMITS


def test_the_players_caps_follow_play_and_apply_to_a_running_download(world, platform):
    install(world, platform)
    world.sprout("config", world.game, "cap-in-play", "80KB/s")
    world.origin.rate = 300_000
    with open(world.root / "music", "wb") as out:
        cat = world.start("sprout", "cat", world.game, "data/music", stdout=out)
    until(lambda: max(sizes_asked(world), default=0) > 100_000)
    world.sprout("config", world.game, "cap-out-of-play", "160KB/s")
    until(lambda: 20_001 in sizes_asked(world))
    with Obedient(world):
        until(lambda: 10_001 in sizes_asked(world))
        assert world.status()["limits"] == {**NO_LIMITS, "in_play": True, "cap": 80_000}
    world.origin.rate = None
    world.sprout("config", world.game, "cap-out-of-play", "none")
    assert cat.wait(30) == 0 and (world.root / "music").read_bytes() == TREE["data/music"]


def test_eviction_spares_the_boot_set_and_what_was_not_named(world):
    world.publish("1", TREE, LEAN + RULES.replace("on-demand", "normal"))
    world.install("--all")
    assert world.top("--evict-tag", "audio")["evicted"] == pytest.approx(3_000_000, rel=0.01)
    assert not world.status()["complete"]
    world.origin.take_bytes()
    assert world.cat("data/map") == TREE["data/map"] and world.origin.take_bytes() == 0
    assert world.top("--evict", ".")["cache"]["present"] == 5000
    assert world.cat("data/map") == TREE["data/map"] and world.origin.take_bytes() == 200_000


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["top", "--throttle", "fast"], "100KB/s"),
        (["top", "--evict", "none"], "has no none"),
        (["top", "--evict", ""], "'.' for all"),
        (["config", "cap-in-play", "500"], "lowest speed cap"),
    ],
)
def test_bad_input_names_its_cause(world, arguments, cause):
    world.publish("1", {"menu": b"x"})
    world.install()
    assert cause in world.sprout(arguments[0], world.game, *arguments[1:], ok=False).stderr


def test_on_a_terminal_keys_work_the_switches_and_quitting_restores_all(world, platform):
    install(world, platform)
    world.cat("data/map")
    ours, theirs = pty.openpty()
    modes = termios.tcgetattr(theirs)
    process = world.start("sprout", "top", world.game, stdin=theirs, stdout=theirs, env=os.environ | {"TERM": "xterm"})

    def press(keys, expected):
        os.write(ours, keys)
        screen = b""
        while expected not in screen:
            assert select.select([ours], [], [], 30)[0] and len(screen) < 100_000, screen[-2000:]
            screen += os.read(ours, 10_000)

    press(b"", b"q quit")
    press(b"tsoon\r", b"cannot read 'soon'")
    press(b"t300\x7fKB/s\r\x1b[1;5Ac", b"network cut, throttled to 30.0 KB/s")
    assert world.status()["limits"] == {**NO_LIMITS, "throttle": 30_000, "cut": True}
    press(b"edata\r", b"Evicted 20")
    press(b"q", b"\x1b[?1049l")
    assert process.wait(30) == 0 and termios.tcgetattr(theirs) == modes
    assert world.status()["limits"] == NO_LIMITS
    os.close(ours)
    os.close(theirs)
