"""Publish, install, read: the main job, and what a bad server or disk does to it."""

import fcntl
import subprocess
import time

import pytest
from mishaps import next_daemon_suffers
from programs import BIN, LEAN, Link, Program, noise, prose, snapshot, until, write_tree

pytestmark = pytest.mark.portable

BOOT = LEAN + '[[rule]]\nmatch = "menu.txt"\npriority = "boot"\n'
GAME = {"menu.txt": prose(5000, 1), "level.bin": noise(900_000, 2), "story.txt": prose(400_000, 3)}
ODD = {
    "empty": b"",
    "empty program": Program(b""),
    "nothing/here": None,
    "zeros": bytes(300_000),
    "100% #1/关卡 Уровень e\u0301.dat": noise(70_000, 4),
    "links/near": Link("../zeros"),
    "links/dangling": Link("nowhere"),
    "links/folder": Link("../100% #1"),
    **{f"small/{i}.xml": prose(200 + i, i % 3) + bytes([i % 256]) for i in range(400)},
}


def test_install_takes_only_the_boot_set_and_cat_fetches_the_rest(world):
    world.publish("1", GAME, BOOT)
    world.install()
    assert world.origin.take_bytes() < 20_000
    assert world.cat("menu.txt") == GAME["menu.txt"]
    assert world.origin.log == []
    assert not world.status()["complete"]
    assert world.cat("level.bin") == GAME["level.bin"]
    assert len(world.origin.log) == 1
    assert world.cat("./story.txt") == GAME["story.txt"]
    assert world.status()["complete"]
    until(lambda: not world.daemons())


@pytest.mark.only("linux")
def test_odd_builds_round_trip_through_the_mount(world):
    build = world.publish("1", ODD)
    world.game = world.root / "我的 игра %20 #1" / ("long" * 40)
    world.install()
    assert world.cat("links/folder/关卡 Уровень e\u0301.dat") == noise(70_000, 4)
    assert snapshot(world.mount()) == snapshot(build)


def test_windows_style_lookup(world):
    world.publish("1", {"data/tex.png": b"pixels"}, 'lookup = "windows"\n')
    world.install()
    assert world.cat("Data\\Tex.PNG") == b"pixels"


def test_bad_paths_are_named(world):
    world.publish("1", ODD)
    world.install()
    for path in ["missing", "links/dangling", "../studio.key", "small"]:
        assert path in world.sprout("cat", world.game, path, ok=False).stderr
    assert "not a Sprout install" in world.sprout("status", world.root, ok=False).stderr


def test_a_wrong_key_or_address_is_refused_and_leaves_nothing(world):
    world.publish("1", GAME)
    world.ops("keygen", other := world.root / "other")
    url, key = world.origin.url, f"{world.key}.pub"
    for arguments, cause in [
        ((url, "--trust", f"{other}.pub"), "another key"),
        ((url, "--trust", world.key), "secret"),
        ((url + "/elsewhere", "--trust", key), "404"),
        ((world.repo, "--trust", key), "http://"),
        ((url, "--trust", key, "--channel", "beta"), "beta"),
    ]:
        assert cause in world.sprout("install", arguments[0], world.game, *arguments[1:], ok=False).stderr
        assert not world.game.exists()


def test_offline_what_is_here_reads_and_the_rest_is_an_error(world):
    world.publish("1", GAME, BOOT)
    world.install()
    world.origin.stop()
    assert world.cat("menu.txt") == GAME["menu.txt"]
    result = world.sprout("cat", world.game, "level.bin", ok=False)
    assert result.stdout == b"" and "cannot download" in result.stderr


def flip(body):
    return body[:1000] + bytes([body[1000] ^ 1]) + body[1001:]


def test_a_damaged_chunk_is_never_returned(world):
    world.publish("1", GAME)
    world.install()
    world.origin.tamper = lambda exchange: setattr(exchange, "body", flip(exchange.body))
    result = world.sprout("cat", world.game, "level.bin", ok=False)
    assert result.stdout == b"" and "damaged" in result.stderr


def stale_cache(exchange):
    if "Cache-Control" not in exchange.asked:
        exchange.body = flip(exchange.body)


def portal(exchange):
    if "Cache-Control" not in exchange.asked:
        exchange.replace(200, b"<html>Please sign in</html>")


def first_two(change):
    seen = []
    return lambda exchange: seen.append(exchange) or (len(seen) <= 2 and change(exchange))


FAULTS = {
    "range ignored": lambda: lambda e: e.replace(200, e.whole),
    "cut connections": lambda: lambda e: setattr(e, "cut_after", 50_001),
    "cuts after a stale cache": lambda: lambda e: stale_cache(e) or ("Cache-Control" in e.asked and setattr(e, "cut_after", 5000)),
    "stale cache": lambda: stale_cache,
    "captive portal": lambda: portal,
    "wrong range": lambda: first_two(lambda e: e.headers.update({"Content-Range": "bytes 99999999-/*"})),
    "503": lambda: first_two(lambda e: e.replace(503)),
    "429": lambda: first_two(lambda e: e.replace(429, Retry_After="1")),
    "redirect": lambda: first_two(lambda e: e.replace(302, Location=e.path)),
    "416 from a cache": lambda: lambda e: "Cache-Control" in e.asked or e.replace(416),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_read_outlasts(world, fault):
    world.publish("1", GAME)
    world.install()
    world.origin.take_bytes()
    world.origin.tamper = FAULTS[fault]()
    assert world.cat("level.bin") == GAME["level.bin"]
    if fault == "cut connections":
        assert world.origin.take_bytes() < len(GAME["level.bin"]) + 3000


def store_files(world, pattern):
    return sorted((world.game / ".sprout/store").glob(pattern))


def test_bytes_that_rot_on_disk_are_fetched_again(world):
    world.publish("1", GAME)
    world.install("--all")
    world.origin.take_bytes()
    (segment,) = store_files(world, "*.segment")
    data = bytearray(segment.read_bytes())
    for offset in [100, len(data) // 2]:
        data[offset] ^= 1
    segment.write_bytes(data)
    assert {name: world.cat(name) for name in GAME} == GAME
    assert 0 < world.origin.take_bytes() < 100_000


@pytest.mark.parametrize("pattern", ["index.sqlite", "table-*", "[it]*"])
@pytest.mark.parametrize("harm", [lambda file: file.unlink(), lambda file: file.write_bytes(noise(9000, 5))])
def test_a_lost_index_is_rebuilt_with_no_download(world, pattern, harm):
    world.publish("1", GAME)
    world.install("--all")
    world.origin.stop()
    for file in store_files(world, pattern):
        harm(file)
    assert {name: world.cat(name) for name in GAME} == GAME
    assert world.status()["complete"]


def test_a_killed_install_resumes(world):
    tree = {"big": noise(3_000_000, 6)}
    world.publish("1", tree)
    world.origin.rate = 1_500_000
    install = world.start("sprout", "install", world.origin.url, world.game, "--trust", f"{world.key}.pub", "--all")
    until(lambda: sum(file.stat().st_size for file in store_files(world, "*.segment")) > 1_000_000)
    install.kill()
    world.kill_daemons()
    world.origin.rate = None
    world.origin.take_bytes()
    world.install("--all")
    assert world.origin.take_bytes() < 2_100_000
    assert world.cat("big") == tree["big"]


@pytest.mark.only("linux")
def test_once_a_command_returns_its_folder_can_be_copied_or_removed(world):
    world.publish("1", {"a": "1"})
    world.install("--all")
    environment, ended = next_daemon_suffers(world, "unlink", "delay_enter=200ms")
    world.sprout("update", world.game, env=environment)
    with (world.game / ".sprout/sproutd.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    names = sorted(world.game.rglob("*"))
    until(ended.exists)
    assert sorted(world.game.rglob("*")) == names


@pytest.mark.only("linux")
def test_a_downloader_that_is_slow_to_start_gets_no_second_one(world):
    world.publish("1", {"a": "1"})
    script = f'#!/bin/sh\necho started >>"{world.root}/starts"\nsleep 1.2\nexec "{BIN}/sproutd" "$1"\n'
    write_tree(world.root, {"slow": Program(script.encode())})
    world.install(env={"SPROUT_DAEMON": str(world.root / "slow")})
    assert (world.root / "starts").read_text() == "started\n"


def test_two_launchers_share_one_download(world):
    world.publish("1", {"big": noise(2_000_000, 7)})
    world.origin.rate = 2_000_000
    arguments = ["install", world.origin.url, world.game, "--trust", f"{world.key}.pub", "--all"]
    launchers = [world.start("sprout", *arguments) for _ in range(2)]
    assert [launcher.wait(60) for launcher in launchers] == [0, 0]
    assert world.origin.take_bytes() < 2_300_000


@pytest.mark.only("linux")
def test_a_mounted_read_outlives_the_downloader_and_an_outage(world):
    world.publish("1", GAME)
    world.install()
    world.sprout("config", world.game, "fill", "off")
    mount = world.mount()
    world.origin.rate = 300_000
    world.origin.take_bytes()
    with open(world.root / "copy", "wb") as copy:
        reader = subprocess.Popen(["cat", mount / "level.bin"], stdout=copy)
    until(lambda: world.origin.log)
    world.kill_daemons()
    world.origin.stop()
    world.origin.rate = None
    until(lambda: world.status()["offline"])
    world.origin.start()
    assert reader.wait(60) == 0
    assert (world.root / "copy").read_bytes() == GAME["level.bin"]


@pytest.mark.only("linux")
def test_fill_completes_all_but_on_demand_and_stop_ends_it(world):
    world.publish("1", GAME, LEAN + '[[rule]]\nmatch = "level.bin"\npriority = "on-demand"\n')
    world.install()
    world.mount()
    until(lambda: world.status()["complete"])
    assert world.origin.take_bytes() < len(GAME["level.bin"])
    world.sprout("stop", world.game)
    assert world.started[0].wait(30) == 0
    until(lambda: not world.daemons())


SCRIPT = Program(b'#!/bin/sh\ncat "$DATA/level.bin" >/dev/null && echo "$@" >save.txt && cat story.txt && exit $1\n')
LAUNCH = LEAN + '[launch]\ncommand = ["game.sh"]\nmount = true\nenv = { DATA = "{root}" }\n'


@pytest.mark.only("linux")
def test_a_traced_run_plays_offline(world):
    tree = {**GAME, "game.sh": SCRIPT, "unused.bin": noise(500_000, 8)}
    build = write_tree(world.root / "work", {**tree, "sprout.toml": LAUNCH})
    before = snapshot(build)
    world.sprout("play", build, "--record", trace := world.root / "run.trace", "--", 0)
    assert snapshot(build) == before
    world.publish("1", tree, LAUNCH, "--trace", trace)
    world.install()
    assert not world.status()["complete"]
    world.origin.stop()
    result = world.sprout("play", world.game, "--", 3, "--json", "a b", ok=False)
    assert (result.returncode, result.stdout) == (3, GAME["story.txt"])
    assert "exited with code 3" in result.stderr
    assert (world.game / "player-files/save.txt").read_text() == "3 --json a b\n"
    assert str(world.game) not in open("/proc/mounts").read()


@pytest.mark.only("linux")
def test_record_says_what_it_saw_and_when_the_game_read_none_of_the_build(world):
    def record(script, config=LAUNCH):
        build = write_tree(world.root / "work", {**GAME, "lib.so.1": "code", "game.sh": script, "sprout.toml": config})
        return world.sprout("play", build, "--record", world.root / "run.trace", "--", 0).stderr

    said = record(SCRIPT)
    assert "the game read 3 files" in said and "none of its data" not in said
    assert "none of its data from the build" in record(Program(b"#!/bin/sh\ncat lib.so.1\n"))
    assert "needs 'mount = true'" in record(SCRIPT, LAUNCH.replace("mount = true", ""))


def test_a_download_that_loses_the_network_says_how_to_resume(world):
    world.publish("1", GAME)
    world.install()
    world.origin.stop()
    assert "run the same command again to resume" in world.sprout("update", world.game, "--all", ok=False).stderr


@pytest.mark.only("linux")
def test_record_replaces_only_a_trace(world):
    build = write_tree(world.root / "work", {**GAME, "game.sh": SCRIPT, "sprout.toml": LAUNCH})
    assert "not a trace" in world.sprout("play", build, "--record", world.key, ok=False).stderr
    assert b"PRIVATE KEY" in world.key.read_bytes()


def test_a_file_over_4_gib_round_trips(world):
    build = write_tree(world.root / "work", {"sprout.toml": LEAN})
    with open(build / "huge", "wb") as file:
        file.seek(2**32 + 5)
        file.write(tail := noise(100_000, 9))
    world.ops("publish", build, "--repo", world.repo, "--version", "1", "--key", world.key, "--effort", "fast")
    world.install()
    cat = world.start("sprout", "cat", world.game, "huge", stdout=subprocess.PIPE)
    assert subprocess.run(["cmp", "-", build / "huge"], stdin=cat.stdout).returncode == 0
    if world.player.name == "linux":
        with open(world.mount() / "huge", "rb") as file:
            assert file.seek(2**32) and file.read() == bytes(5) + tail


def test_a_large_manifest_is_fetched_by_the_page(world):
    tree = {f"d{i % 50}/f{i}": noise(8, i) for i in range(20_000)}
    world.publish("1", tree)
    world.install()
    world.origin.take_bytes()
    assert world.cat("d7/f9007") == tree["d7/f9007"]
    assert 0 < world.origin.take_bytes() < 60_000


def test_a_missing_or_mistyped_command_is_explained(world):
    assert "install" in world.sprout(ok=False).stderr
    assert "instal" in world.sprout("instal", ok=False).stderr


@pytest.mark.only("linux")
def test_a_system_interpreter_can_start_the_game(world):
    world.publish("1", {"game.sh": "echo started"}, LEAN + '[launch]\ncommand = ["/bin/sh", "game.sh"]\nmount = true\n')
    world.install()
    assert world.sprout("play", world.game).stdout == b"started\n"


@pytest.mark.only("linux")
def test_a_start_that_is_warmed_up_sees_each_release_and_its_own_saves(world):
    script = Program(b"#!/bin/sh\ncat story.txt; cat save.txt extra.txt; ls; printf + >>save.txt\n")
    world.publish("1", {"game.sh": script, "story.txt": "one"}, LAUNCH)
    world.install("--all")
    assert world.sprout("play", world.game).stdout == b"onegame.sh\nstory.txt\n"
    assert b"extra.txt" in (world.game / ".sprout/start-steps").read_bytes()
    assert world.sprout("play", world.game).stdout == b"one+game.sh\nsave.txt\nstory.txt\n"
    world.publish("2", {"game.sh": script, "story.txt": "two", "extra.txt": "!"}, LAUNCH)
    world.sprout("update", world.game, "--all")
    assert world.sprout("play", world.game).stdout == b"two++!extra.txt\ngame.sh\nsave.txt\nstory.txt\n"


@pytest.mark.only("linux")
def test_a_first_start_finds_what_the_publishers_trace_looked_for_in_the_kernel(world):
    script = Program(b'#!/bin/sh\nsleep "$1"; cat story.txt; test -e traced.txt || test -e "$2" || true\n')
    build = world.publish("1", {"game.sh": script, "story.txt": "one"}, LAUNCH)
    world.sprout("play", build, "--record", trace := world.root / "run.trace", "--", 0, "other.txt")
    world.publish("2", {"game.sh": script, "story.txt": "two"}, LAUNCH, "--trace", trace)
    world.install("--all")

    def is_spared_the_lookup():
        (steps := world.game / ".sprout/start-steps").unlink(missing_ok=True)
        assert world.sprout("play", world.game, "--", 0.3, "untraced.dat").stdout == b"two"
        assert b"untraced.dat" in steps.read_bytes()
        return b"traced.txt" not in steps.read_bytes()

    until(is_spared_the_lookup)


def packs_asked_for(world):
    return [exchange.path for exchange in world.origin.log if exchange.is_pack]


MANY = {f"{i}.bin": noise(20, i) for i in range(1500)}  # their list has several pages


def test_a_first_install_asks_for_each_tree_once(world):
    world.publish("1", MANY)
    world.install("--all")
    assert len(packs_asked_for(world)) == len(set(packs_asked_for(world))) == 3
    assert world.status()["complete"]


def test_trees_that_came_damaged_are_fetched_again(world):
    world.publish("1", MANY)
    world.origin.tamper = lambda e: e.is_pack and "Cache-Control" not in e.asked and setattr(e, "body", e.body[::-1])
    world.install("--all")
    assert world.cat("7.bin") == MANY["7.bin"]


@pytest.mark.parametrize("kind", ["--all", "--plain"])
def test_a_long_download_outlasts_an_outage(world, kind):
    build = world.publish("1", {"big": noise(12_000_000, 1)}, LEAN, "--effort=fast")
    began = []

    def outage(exchange):
        if not exchange.is_pack:
            return
        if began and time.monotonic() < began[0] + 8:
            exchange.replace(503)
        elif not began and (room := 5_000_000 - sum(len(each.body) for each in world.origin.log[:-1])) < len(exchange.body):
            exchange.cut_after = max(room, 0)
            began.append(time.monotonic())

    world.origin.tamper = outage
    assert "trying again" in world.install(kind).stderr
    assert world.installed_files(kind) == snapshot(build)
