"""Health reports: consent, what they hold, and `sprout-ops health` on nginx's own log."""

import gzip
import json
import socket

import pytest
from nginx import Nginx
from programs import LEAN, Program, noise, until

pytestmark = pytest.mark.only("linux")

GAME = Program(b'#!/bin/sh\ncat "$@" >/dev/null 2>&1\n[ ! -e bug ] || kill -SEGV $$\n')
CONFIG = LEAN + '[launch]\ncommand = ["game"]\nmount = true\n'
LEVEL = 'maps/é & "co".bin'
TREE = {"game": GAME, LEVEL: noise(100_000, 1)}


def installed(world, url=None):
    world.publish("1.9", TREE, CONFIG)
    if url:
        world.ops("reports", url, "--repo", world.repo, "--key", world.key)
    world.install()
    world.sprout("config", world.game, "fill", "off")


def play(world, *files, **options):
    return world.sprout("play", world.game, "--", *files, typed=b"", **options)


def reports(world):
    return [exchange.path for exchange in world.origin.log if exchange.path.startswith("/health")]


def health(world, *arguments, **options):
    result = world.ops("health", *arguments, "--json", **options)
    return {**json.loads(result.stdout), "exit": result.returncode, "stderr": result.stderr}


def play_on_terminal(world, typed):
    return world.on_terminal(typed, "play", world.game, "--", "game")


def line(release, result="ok", event="play", more=""):
    query = f"sprout-health=1&event={event}&channel=live&release={release}&platform=linux&result={result}{more}&end=1"
    return f'192.0.2.1 - - [02/Jan/2027:12:00:00 +0000] "GET /health?{query} HTTP/1.1" 204 0 "-" "Sprout"\n'


def test_nothing_is_sent_or_kept_unless_both_the_studio_and_the_player_want_it(world):
    installed(world)
    assert "anonymous" not in play_on_terminal(world, b"y\n")
    world.sprout("config", world.game, "reports", "on")
    play(world, LEVEL)
    world.sprout("config", world.game, "reports", "ask")
    world.ops("reports", f"{world.origin.url}/health", "--repo", world.repo, "--key", world.key)
    world.publish("2", {**TREE, "new": "2"}, CONFIG)
    world.sprout("update", world.game, typed=b"y\n")
    play(world, LEVEL)
    assert reports(world) == []
    assert not (world.game / ".sprout/unsent-reports.txt").exists()


@pytest.mark.parametrize("typed, sent", [(b" Yes\n", 2), (b"\n", 0)])
def test_a_terminal_asks_once(world, typed, sent):
    installed(world, f"{world.origin.url}/health")
    assert "anonymous" in play_on_terminal(world, typed)
    assert "anonymous" not in play_on_terminal(world, b"y\n")
    assert len(reports(world)) == sent


def test_releases_are_compared_from_the_log_of_nginx(world):
    receiver = Nginx(world, "location = /health { return 204; }")
    installed(world, f"{receiver.url}/health")
    world.sprout("config", world.game, "reports", "on")
    play(world, LEVEL, "players-own-secret.sav")
    world.publish("1.10+b", {**TREE, "bug": noise(1000, 2)}, CONFIG)
    world.origin.tamper = lambda exchange: exchange.is_pack and exchange.replace(404)
    world.sprout("update", world.game, ok=False)
    world.origin.tamper = lambda exchange: None
    world.sprout("update", world.game)
    play(world, LEVEL, ok=False)
    until(lambda: receiver.log.read_text().count("\n") == 4)

    old, new = health(world, receiver.log)["releases"]
    assert (old["version"], old["sessions"], old["crashes"]) == ("1.9", 1, 0)
    assert old["missed"] == [{"path": LEVEL, "sessions": 1}] and old["wait_p95"] > 0
    assert (new["version"], new["crashes"], new["updates"], new["failed_updates"]) == ("1.10+b", 1, 2, 1)
    for private in ("players-own", str(world.root)):
        assert private not in receiver.log.read_text() and private.encode().hex() not in receiver.log.read_text()


@pytest.mark.parametrize("end, result", [("kill -SEGV $$", "crash"), ("kill -ABRT $$", "crash"), ("exit 1", "error")])
def test_a_wrapper_script_hides_no_crash(world, end, result):
    installed(world, f"{world.origin.url}/health")
    world.publish("2", {"game": Program(f"#!/bin/sh\nsh -c '{end}'\nexit\n".encode())}, CONFIG)
    world.sprout("update", world.game)
    world.sprout("config", world.game, "reports", "on")
    play(world, ok=False)
    assert f"result={result}&" in until(lambda: reports(world))[0]


def test_reports_wait_for_a_silent_address_and_go_when_consent_does(world):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        installed(world, f"http://127.0.0.1:{silent.getsockname()[1]}/health")
        world.sprout("config", world.game, "reports", "on")
        play(world, LEVEL)
    world.ops("reports", f"{world.origin.url}/health", "--repo", world.repo, "--key", world.key)
    world.sprout("update", world.game)
    assert len(reports(world)) == 1
    world.origin.stop()
    play(world, LEVEL)
    world.origin.start()
    world.sprout("config", world.game, "reports", "off")
    world.sprout("config", world.game, "reports", "on")
    world.sprout("update", world.game)
    assert len(reports(world)) == 1 and not (world.game / ".sprout/unsent-reports.txt").exists()


def test_the_gate_passes_fails_or_waits(world):
    log = world.root / "access.log"
    crashes = line("1") * 198 + line("1", "crash") * 2 + line("2", more="&waited=9000") * 97 + line("2", "crash") * 3
    log.write_text(crashes + line("2", "no-space", "update") + line("3", "error") * 100)

    def verdict(*limits):
        found = health(world, log, "--release", "2", *limits, ok=None)
        return found["gate"]["verdict"], found["exit"]

    assert verdict("--max-crash-rate", "3%", "--max-wait", "9s") == ("passes", 0)
    assert verdict("--baseline", "1", "--max-crash-increase", "2%") == ("passes", 0)
    assert verdict("--baseline", "1", "--max-crash-increase", "1.5%") == ("fails", 1)
    assert verdict("--max-error-rate", "0%") == ("passes", 0)
    assert health(world, log, "--release", "3", "--max-error-rate", "99%", ok=None)["gate"]["verdict"] == "fails"
    assert verdict("--max-wait", "5s") == ("fails", 1)
    assert verdict("--max-update-failures", "5%") == ("undecided", 3)
    assert verdict("--max-update-failures", "5%", "--min-reports", "1") == ("fails", 1)
    assert verdict("--max-crash-rate", "3%", "--channel", "beta") == ("undecided", 3)
    assert "1.5%" in world.ops("health", log, "--release", "2", "--max-crash-rate", "0.02", ok=False).stderr
    assert "--release" in world.ops("health", log, "--max-crash-rate", "2%", ok=False).stderr


def test_a_folder_of_gzipped_cut_and_hostile_logs(world):
    logs = world.root / "logs"
    (logs / "old").mkdir(parents=True)
    hostile = line("1", more="&missed=" + b"\x1b[2J\xff\n".hex()) + line("%1B[2J") + line("1", more="&waited=1e99")
    (logs / "a.log").write_bytes(b"\xef\xbb\xbf" + hostile.replace("\n", "\r\n").encode() + noise(300_000, 1))
    (logs / "b.log").write_bytes(b"x" * 5_000_000 + b"\r" + line("1").encode().rstrip())
    (logs / "old/c.gz").write_bytes(gzip.compress(line("1").encode() * 5000) * 2)
    (logs / "old/cut.gz").write_bytes(gzip.compress(line("1").encode())[:-4])
    (logs / "again").symlink_to(logs)
    found = health(world, logs, logs / "a.log")
    assert (found["reports"], found["malformed"]) == (10_003, 2)
    assert "cut.gz" in found["stderr"]
    assert b"?[2J??" in world.ops("health", logs).stdout
    assert health(world, "-", typed=gzip.compress(line("1").encode()))["reports"] == 1
    assert "combined" in world.ops("health", "-", typed=b"{}\n" * 9, ok=False).stderr
