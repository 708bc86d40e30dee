"""Metered lines, the LAN's exemption from caps, and giving way to a game."""

import contextlib
import json
import os
import time
from pathlib import Path

import pytest
from bench.netlab import netlab
from obedient import NETWORK, Obedient
from programs import LEAN, clock, needs_plain_build, noise, until
from reader import publish_reader, report

RULES = '[[rule]]\nmatch = "data"\npriority = "low"\n[[rule]]\nmatch = "menu"\npriority = "boot"\n'
TREE = {"menu": noise(5000, 1), "data/map": noise(200_000, 2), "data/music": noise(4_000_000, 3)}


def config(world, *words, **options):
    return world.sprout("config", world.game, *words, **options)


def of_each_thread(process, read):
    """Leaves out those that end meanwhile."""
    values = []
    for task in Path(f"/proc/{process}/task").iterdir():
        with contextlib.suppress(OSError):
            values.append(read(task))
    return values


@pytest.mark.portable
def test_on_a_metered_line_idle_play_downloads_nothing_and_reads_are_counted(world, platform):
    publish_reader(world, platform, TREE, RULES)
    world.install("--metered")
    installed = world.origin.take_bytes()
    assert installed <= (before := world.status()["used_this_month"]) <= installed * 1.1 + 20_000
    with Obedient(world) as game:
        assert game.ask("read", "menu") == report("menu", TREE["menu"])
        time.sleep(0.7)
        assert [exchange.path for exchange in world.origin.log] == ["/channels/live"]
        assert game.ask("read", "data/map") == report("data/map", TREE["data/map"])
    assert 200_000 <= world.status()["used_this_month"] - before < 250_000
    assert b"Metered: " in world.sprout("status", world.game).stdout


def test_fill_stops_and_resumes_as_the_line_becomes_metered_and_free(world, platform):
    publish_reader(world, platform, TREE, RULES)
    world.install()
    world.origin.rate = 100_000
    with Obedient(world):
        until(lambda: world.top()["queue"]["bytes"]["fill"] > 1_000_000)
        config(world, "metered", "on")
        until(lambda: not any(world.top()["queue"]["bytes"].values()))
        world.origin.rate = None
        assert not world.status()["complete"]
        config(world, "metered", "off")
        until(lambda: world.status()["complete"])


@needs_plain_build
def test_with_everything_downloaded_sproutd_sleeps_through_play(world, platform):
    def sleeps_on(daemon):
        def times():
            return of_each_thread(daemon, lambda task: (task / "schedstat").read_text())

        before = times()
        time.sleep(2.2)
        return times() == before

    publish_reader(world, platform, TREE, RULES)
    world.install("--all")
    with Obedient(world):
        daemon = world.only_daemon()
        assert any(sleeps_on(daemon) for _ in range(5))


def test_at_the_monthly_cap_downloads_stop_and_what_is_here_plays(world, platform):
    publish_reader(world, platform, TREE, RULES)
    world.install()
    assert world.status()["used_this_month"] == 0
    config(world, "metered", "on")
    config(world, "monthly-cap", "1 MB")
    assert "this month's cap of 1.0 MB is used up" in world.sprout("update", world.game, "--all", ok=False).stderr
    assert 1_000_000 <= world.status()["used_this_month"] < 1_400_000
    assert b"until next month" in world.sprout("status", world.game).stdout

    connections = len(world.origin.connections)
    with Obedient(world) as game:
        assert game.ask("read", "menu") == report("menu", TREE["menu"])
        game.prefetch("data/music")
        status, message = game.event()
        assert status == NETWORK and "monthly-cap" in message
        assert len(world.origin.connections) == connections
        config(world, "monthly-cap", "none")
        until(lambda: game.ask("read", "data/music") == report("data/music", TREE["data/music"]))


@pytest.mark.only("linux")
def test_the_count_outlives_a_kill_and_starts_afresh_each_month(world, platform):
    publish_reader(world, platform, TREE, RULES)
    world.install()
    config(world, "metered", "on")
    with Obedient(world) as game:
        game.ask("read", "data/map")
        usage = world.game / ".sprout/usage.json"
        until(lambda: usage.exists() and sum(json.loads(usage.read_text())["months"].values()) > 200_000)
        world.kill_daemons()
    until(lambda: not world.daemons())
    later = world.sprout("status", world.game, "--json", env=clock("+32d"))
    assert json.loads(later.stdout)["used_this_month"] == 0
    assert world.status()["used_this_month"] > 200_000


def test_settings_are_checked_and_sharing_is_listed_only_where_it_is_offered(world):
    world.publish("1", {"a": "text"})
    world.install("--sharing", "LAN", "--seeds", "192.0.2.5:6881, [2001:db8::1]:6881")
    assert "sharing" not in json.loads(config(world, "--json").stdout) and world.status()["sharing"] is None
    assert config(world, "sharing").stdout.split() == [b"sharing", b"lan"]
    assert config(world, "seeds").stdout.split() == [b"seeds", b"192.0.2.5:6881,[2001:db8::1]:6881"]
    assert "has not enabled sharing" in config(world, "sharing", "off").stderr
    assert "until 'metered' is on" in config(world, "monthly-cap", "5GB").stderr
    wrong = {"sharing": "yes", "seeds": "box", "metered": "1", "monthly-cap": "5", "cap-upload": "1KB/s"}
    for name, value in wrong.items():
        assert f"'{value}'" in config(world, name, value, ok=False).stderr


def on(host, world, monkeypatch):
    """From now on the world's programs run on that host."""
    command = world.command
    monkeypatch.setattr(world, "command", lambda *words: [*host.prefix, *command(*words)])


@pytest.mark.only("linux")
def test_the_lan_is_neither_capped_nor_counted(world, platform, monkeypatch):
    publish_reader(world, platform, TREE, RULES)
    with netlab(2) as lab, lab.players[1].nginx(world.repo, world.root) as cache:
        on(lab.players[0], world, monkeypatch)
        world.origin.url = cache.url
        world.install("--metered")
        config(world, "cap-out-of-play", "5KB/s")
        world.sprout("update", world.game, "--all")
        assert len(cache.replies()) < 50
        assert world.status()["complete"] and world.status()["used_this_month"] == 0


@pytest.mark.only("linux")
@pytest.mark.parametrize("typed, chosen", [(b" LAN\n", "lan"), (b"\n", "off")])
def test_a_terminal_asks_once_about_sharing_where_it_is_offered(world, monkeypatch, typed, chosen):
    world.publish("1", {"a": "text"}, LEAN + "[peers]\n")
    with netlab() as lab, lab.origin.nginx(world.repo, world.root) as server:
        on(lab.players[0], world, monkeypatch)
        world.origin.url = server.url
        world.install()
        assert b"until you choose" in world.sprout("status", world.game).stdout
        assert "IP address" in world.on_terminal(typed, "update", world.game)
        assert "IP address" not in world.on_terminal(b"y\n", "update", world.game)
        assert world.status()["sharing"] == chosen == json.loads(config(world, "--json").stdout)["sharing"]


def niceness(world):
    def of(task):
        return os.getpriority(os.PRIO_PROCESS, int(task.name))

    return {value for daemon in world.daemons() for value in of_each_thread(daemon, of)}


@pytest.mark.only("linux")
def test_fill_gives_way_in_play_and_to_a_rising_ping_but_not_to_an_idle_game(world, platform, monkeypatch):
    def window():
        return world.top()["link"]["window"]

    publish_reader(world, platform, TREE | {"data/film": noise(20_000_000, 4)}, RULES)
    with netlab() as lab, lab.origin.nginx(world.repo, world.root) as server:
        on(lab.players[0], world, monkeypatch)
        world.origin.url = server.url
        world.install()
        lab.shape(1_000_000, buffer=0.5)
        with Obedient(world) as game:
            until(lambda: 6000 < window() < 30_000)
            assert game.ask("read", "data/map") == report("data/map", TREE["data/map"])
            until(lambda: 19 in niceness(world))
            game.tell("idle", 1)
            until(lambda: window() == 0)
            game.tell("idle", 0)
            until(lambda: game.tell("ping", 30) or window() > 0)
            for _ in range(3):
                game.tell("ping", 30)
                time.sleep(0.15)
            until(lambda: game.tell("ping", 300) or window() == 2920)
