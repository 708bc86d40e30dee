"""The start-up chain: prerequisites, login, the server list, and the hand-off to the game."""

import fcntl
import json
import os
import pty
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from platforms import WINDOWS32
from programs import LEAN, Program, close_terminal, noise, until, write_tree

pytestmark = pytest.mark.portable

TICKET = "eyJ0aWNrZXQi.s3cr3t ticket"
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
NOTHING = "2|||||0"  # what the game prints for SPROUT_NOT_FOUND


def say(text, code=0):
    return ["say", text.encode().hex(), str(code)]


GRANT = say(f"ticket {TICKET}\n")


def game(platform, login=None, prerequisites=(), extra=""):
    """The tree and config of a game in which games/actor.c plays every part."""
    reader, library = platform.reader()
    actor = reader.with_name(f"actor{platform.suffix}").read_bytes()
    tree = {f"{part}{platform.suffix}": Program(actor) for part in ("game", "login", "setup")}
    tree[library.name] = library.read_bytes()
    setup = f"setup{platform.suffix}"
    steps = [f"{{ command = {json.dumps([setup, *words])}{more} }}" for words, more in prerequisites]
    config = f'{LEAN}[launch]\ncommand = ["game{platform.suffix}"]\nprerequisites = [{", ".join(steps)}]\n{extra}\n'
    if login:
        config += f"[login]\ncommand = {json.dumps([f'login{platform.suffix}', *login])}\n"
    return tree, config


def install(world, login=None):
    world.publish("1", *game(world.player, login))
    world.install()


def unpublished(world, login, platform=None):
    tree, config = game(platform or world.player, login)
    world.game = write_tree(world.root / "work", {**tree, "sprout.toml": config})


def play(world, *arguments, typed=b"", **options):
    result = world.sprout("play", world.game, *arguments, typed=typed, **options)
    result.lines = result.stdout.decode().splitlines()
    return result


def refusal(world, *arguments, **options):
    result = play(world, *arguments, ok=False, **options)
    assert result.lines == [], "the game started"
    return result.stderr


def logs(world):
    return "".join(path.read_text() for path in (world.game / ".sprout/logs").iterdir())


def holds(data, text):
    return any(text.encode(encoding) in data for encoding in ("utf-8", "utf-16-le"))


def places_that_hold(world, text):
    """Among every process's arguments and environment, /dev/shm, and all in the test's folder."""
    paths = [*Path("/proc").glob("[0-9]*/cmdline"), *Path("/proc").glob("[0-9]*/environ")]
    paths += [*Path("/dev/shm").glob("*"), *world.root.rglob("*")]
    found = []
    for path in paths:
        try:
            if path.is_file() and holds(path.read_bytes(), text):
                found.append(path)
        except OSError:
            pass
    return found


def writable_memory(process):
    with open(f"/proc/{process.pid}/mem", "rb", buffering=0) as memory:
        for line in Path(f"/proc/{process.pid}/maps").read_text().splitlines():
            span, access = line.split()[:2]
            start, end = (int(address, 16) for address in span.split("-"))
            if access.startswith("rw") and end - start < 100_000_000:
                yield os.pread(memory.fileno(), end - start, start)


@pytest.fixture
def port():
    """Of a game server that answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


@pytest.fixture
def dead_port():
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def list_servers(world, **servers):
    """Each is a port, and then lines of TOML."""
    text = "".join(
        f'[[server]]\nid = "{name}"\naddress = "127.0.0.1:{port}"\n' + "".join(f"{line}\n" for line in lines)
        for name, (port, *lines) in servers.items()
    )
    (file := world.root / "servers.toml").write_text("\ufeff" + text, newline="\r\n")
    world.ops("servers", file, "--repo", world.repo, "--key", world.key)


def shown(world):
    return json.loads(world.sprout("servers", world.game, "--json").stdout)


def joined(world, *arguments):
    return play(world, *arguments).lines[0].split("|")[2]


def test_the_game_takes_the_login_once_and_it_is_found_nowhere_else(world, port):
    install(world, GRANT)
    list_servers(world, eu=(port, 'name = "欧洲"'))
    launcher = world.start("sprout", "play", world.game, encoding="utf-8", **PIPES)
    assert launcher.stdout.readline() == f"0|{TICKET}|eu|欧洲|127.0.0.1|{port}\n"
    assert launcher.stdout.readline() == NOTHING + "\n"
    world.sprout("diagnose", world.game, "--out", world.root / "support.json")
    assert places_that_hold(world, "SPROUT_ROOT") or world.player.runner, "the search is blind"
    assert places_that_hold(world, TICKET) == []
    assert f":{port}" not in logs(world) and "欧洲" not in logs(world)
    launcher.stdin.close()
    assert launcher.wait(60) == 0
    assert places_that_hold(world, TICKET) == []


@pytest.mark.only("linux")
def test_the_launcher_keeps_no_copy_and_a_wrapper_may_close_its_descriptors(world):
    tree, config = game(world.player, GRANT)
    tree["wrapper"] = Program(b"#!/usr/bin/python3\nimport subprocess\nsubprocess.run('./game', close_fds=True)\n")
    world.game = write_tree(world.root / "work", {**tree, "sprout.toml": config.replace('["game"]', '["wrapper"]')})
    launcher = world.start("sprout", "play", world.game, text=True, **PIPES)
    assert launcher.stdout.readline() == f"0|{TICKET}||||0\n"
    if "asan" not in Path(f"/proc/{launcher.pid}/maps").read_text():
        assert not any(holds(part, TICKET) for part in writable_memory(launcher))
    launcher.stdin.close()


@pytest.mark.only("linux")
def test_the_chain_runs_from_a_mount_with_no_network(world):
    tree, config = game(world.player, GRANT, [(["mark", str(world.root / "marks")], "")], "mount = true")
    tree["login"] = Program(tree["login"] + noise(300_000, 1))
    tree["setup"] = Program(tree["setup"] + noise(300_000, 2))
    build = write_tree(world.root / "work", {**tree, "sprout.toml": config})
    world.sprout("play", build, "--record", trace := world.root / "run.trace", typed=b"")
    world.publish("1", tree, config, "--trace", trace)
    world.install()
    world.origin.stop()
    assert world.cat("setup") == tree["setup"]
    assert play(world).lines == [f"0|{TICKET}||||0", NOTHING]
    assert (world.root / "marks").read_text() == "ran\n"


@pytest.mark.only("windows")
def test_a_32_bit_game_takes_the_login(world):
    unpublished(world, GRANT, WINDOWS32)
    assert play(world).lines == [f"0|{TICKET}||||0", NOTHING]


@pytest.mark.parametrize(
    "login, ticket",
    [(say(f"\ufeffticket {TICKET}\r\nchatter\n"), TICKET), (["long", "16000"], "x" * 16000), (None, None)],
    ids=["bom", "longest", "no login"],
)
def test_an_unpublished_build_logs_in(world, login, ticket):
    unpublished(world, login)
    assert play(world).lines == [f"0|{ticket}||||0" if login else NOTHING, NOTHING]


@pytest.mark.parametrize(
    "login, message",
    [
        (say("refused Wrong \x1b[2Jpass\u009bword\n", 1), "login was refused: Wrong ?[2Jpass?word"),
        (say("cancelled\n"), "login was cancelled"),
        (["crash", GRANT[1]], "login program crashed"),
        (say(f"ticket {TICKET}\n", 7), "failed with code 7"),
        (say(""), "without an answer"),
        (say("ticket \n"), "empty ticket"),
        (say(f"Name: ticket {TICKET}\n"), "prompt on standard error"),
        (say(f"ticket {TICKET}\0\n"), "control character"),
        (["long", "16001"], "over 16000 bytes"),
        (["long", "2000000000"], "over 32000 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_login_that_fails_says_how_and_starts_no_game(world, login, message):
    install(world, login)
    told = refusal(world)
    assert message in told and message in logs(world)
    assert TICKET not in told and places_that_hold(world, TICKET) == []


def test_the_sample_login_program(world):
    unpublished(world, ["unused"])
    name = f"login{world.player.suffix}"
    (world.game / name).write_bytes((world.player.bin / f"sample-{name}").read_bytes())
    assert play(world, typed=b"Ada\n1234\n").lines[0] == "0|sample-ticket-for-Ada||||0"
    assert "refused: That code is wrong." in refusal(world, typed=b"Ada\n0000\n")
    assert "cancelled" in refusal(world, typed=b"\n")


@pytest.mark.only("linux")
def test_a_login_is_cancelled_by_ctrl_c_and_not_held_up_by_its_children(world):
    unpublished(world, ["unused"])
    (world.game / "login").write_text("#!/bin/sh\ntouch asking\nread reply\n")
    pipes = PIPES | {"stderr": subprocess.PIPE}
    launcher = world.start("sprout", "play", world.game, **pipes)
    until((world.game / "asking").exists)
    launcher.send_signal(signal.SIGINT)
    assert (launcher.stdout.read(), launcher.stderr.read()) == (b"", b"sprout: the login was cancelled\n")

    # The child keeps the pipe open until the test's input ends.
    (world.game / "login").write_text("#!/bin/sh\nexec 3<&0\ncat <&3 &\necho ticket T\n")
    assert world.start("sprout", "play", world.game, **pipes).stdout.readline() == b"0|T||||0\n"
    world.started[-1].stdin.close()


@pytest.mark.parametrize("part", ["login", "setup"])
def test_publish_refuses_a_missing_program(world, part):
    tree, config = game(world.player, GRANT, [([], "")])
    del tree[name := part + world.player.suffix]
    build = write_tree(world.root / "work", {**tree, "sprout.toml": config})
    told = world.ops("publish", build, "--repo", world.repo, "--version", 1, "--key", world.key, ok=False).stderr
    assert f"'{name}', is not a file that the build ships" in told


def test_a_prerequisite_runs_once_unless_it_failed_or_changed(world):
    marks = world.root / "marks"

    def runs_in(version, first, second, padding=b"", ok=True):
        tree, config = game(world.player, None, [(["mark", f"{marks}/a"], ""), (["mark", f"{marks}/b", first], second)])
        tree[f"setup{world.player.suffix}"] = Program(tree[f"setup{world.player.suffix}"] + padding)
        world.publish(version, {**tree, "version.txt": version}, config)
        world.install()
        for _ in range(2):
            assert play(world).lines == [NOTHING] * 2 if ok else "failed with code 3" in refusal(world)
        return [(marks / name).read_text().count("ran") for name in "ab"]

    marks.mkdir()
    assert runs_in("1", "3", "", ok=False) == [1, 2]
    assert runs_in("2", "3", ", ok_codes = [0, 3]") == [1, 3]
    assert runs_in("3", "3", ", ok_codes = [0, 3]") == [1, 3]
    assert runs_in("4", "0", "") == [1, 4]
    assert runs_in("5", "0", "", b"changed") == [2, 5]
    (world.game / ".sprout/prerequisites.json").write_text("{dam")
    assert runs_in("6", "0", "", b"changed") == [3, 6]


@pytest.mark.only("linux")
def test_the_wait_for_another_launchers_prerequisites_can_be_cancelled(world):
    world.publish("1", *game(world.player, None, [(["mark", f"{world.root}/mark"], "")]))
    world.install()
    with open(world.game / ".sprout/prerequisites.lock", "wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        launcher = world.start("sprout", "play", world.game, stderr=subprocess.PIPE)
        assert any(b"Waiting for another" in line for line in launcher.stderr)
        launcher.send_signal(signal.SIGINT)
        assert launcher.wait(30) != 0
    assert not (world.root / "mark").exists()


def test_the_best_server_is_taken_unless_one_is_named(world, port, dead_port):
    install(world)
    assert "lists no servers" in refusal(world, "--server", "eu")
    servers = {
        "shut": (port, 'status = "maintenance"', 'message = "Back at six"'),
        "next": (port, 'releases = ["2", "3.*"]'),
        "silent": (dead_port,),
        "crowded": (port, 'status = "busy"'),
        "eu": (port, 'releases = "1*"'),
    }
    list_servers(world, **servers)
    listed = shown(world)["servers"]
    rows = [(each["id"], each["status"], each["ping_ms"] is not None, each["accepts_release"]) for each in listed]
    assert rows == [
        ("shut", "maintenance", True, True),
        ("next", "open", True, False),
        ("silent", "open", False, True),
        ("crowded", "busy", True, True),
        ("eu", "open", True, True),
    ]
    assert "2, 3.* (not your 1)" in world.sprout("servers", world.game).stdout.decode()
    assert joined(world) == "eu"
    assert joined(world, "--server", "Crowded") == "crowded"
    assert joined(world) == "eu"
    assert "down for maintenance (Back at six); try later" in refusal(world, "--server", "shut")
    assert "no server 'us'; 'sprout servers'" in refusal(world, "--server", "us")


def test_the_list_outlives_releases_and_names_the_update(world, port):
    install(world)
    list_servers(world, eu=(port, 'releases = ["2"]'))
    assert "accepts version 2, and this is 1; try later" in refusal(world)
    world.publish("2", *game(world.player))
    assert "run 'sprout update'" in refusal(world, "--server", "eu")
    world.promote("2", "--required")
    assert joined(world) == "eu"


def test_a_tampered_replayed_or_unreachable_list_leaves_the_last_verified_one(world, port, dead_port):
    install(world)
    channel = world.repo / "channels/live"
    list_servers(world, old=(dead_port,))
    older = channel.read_bytes()
    list_servers(world, eu=(port,))
    assert shown(world)["fresh"]
    altered = channel.read_bytes().replace(b'"port":%d' % port, b'"port":%d' % dead_port)
    for served, cause in ((altered, "signature"), (older, "older channel")):
        channel.write_bytes(served)
        result = play(world)
        assert cause in result.stderr and result.lines[0] == f"0||eu|eu|127.0.0.1|{port}"
    world.origin.stop()
    assert joined(world) == "eu"
    assert [(found := shown(world))["fresh"], found["servers"][0]["port"]] == [False, port]


@pytest.mark.only("linux")
@pytest.mark.parametrize("typed, server", [(b"shut\nnone\n us \n", "us"), (b"\n", "eu"), (b"\x04", None)])
def test_a_player_at_a_terminal_is_asked(world, port, typed, server):
    install(world)
    list_servers(world, us=(port, 'status = "busy"'), eu=(port,), shut=(port, 'status = "closed"'))
    player, terminal = pty.openpty()
    launcher = world.start("sprout", "play", world.game, stdin=terminal, stderr=terminal, stdout=subprocess.PIPE)
    os.write(player, typed + b"\x04")
    assert launcher.stdout.read().split(b"|")[2:3] == ([server.encode()] if server else [])
    assert "Server [eu]: " in close_terminal(player, terminal)
