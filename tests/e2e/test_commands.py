"""What every command owes its user: examples, progress that suits the output, and a clean Ctrl-C."""

import contextlib
import os
import pty
import re
import signal
import subprocess

import pytest
from programs import noise, until

pytestmark = pytest.mark.only("linux")

SIZE = 3_000_000


def start(world, command, **options):
    arguments = {
        "install": [world.origin.url, world.game, "--trust", f"{world.key}.pub", "--all"],
        "update": [world.game, "--all"],
        "export": [world.game, world.root / "out"],
    }
    return world.start("sprout", command, *arguments[command], stdout=subprocess.PIPE, **options)


@pytest.mark.parametrize("program", ["sprout", "sprout-ops"])
def test_every_command_has_help_with_an_example(world, program):
    names = re.findall(r"^  ([a-z-]+) ", world.run(program, "--help").stdout.decode().split("Subcommands:")[1], re.M)
    assert len(names) > 5
    helps = {name: world.run(program, name, "--help").stdout.decode() for name in names}
    assert [name for name, text in helps.items() if not re.search(rf"Example:\n  .*{name}", text)] == []


@pytest.mark.parametrize("command", ["install", "update", "export"])
def test_ctrl_c_stops_cleanly_and_the_same_command_resumes(world, command):
    world.publish("1", {"big.bin": noise(SIZE, 1)})
    if command != "install":
        world.install()
    world.origin.rate = 2_000_000
    process = start(world, command, stderr=subprocess.PIPE)
    until(lambda: sum(exchange.sent for exchange in world.origin.log) > SIZE / 2)
    world.origin.rate = 10_000
    process.send_signal(signal.SIGINT)
    assert process.communicate()[1].endswith(b"sprout: stopped; run the same command again to resume\n")
    assert process.returncode == 1
    until(lambda: not world.daemons())
    world.origin.rate = None
    world.origin.take_bytes()
    assert start(world, command).wait() == 0
    assert world.origin.take_bytes() < SIZE * 0.8


def test_progress_is_a_bar_on_a_terminal_and_plain_lines_elsewhere(world):
    world.publish("1", {"big.bin": noise(SIZE, 1)})
    world.origin.rate = 100_000
    process = start(world, "install", stderr=subprocess.PIPE)
    line = next(line for line in process.stderr if line.startswith(b"Downloading"))
    assert re.fullmatch(rb"Downloading [\d.]+ .?B of [\d.]+ MB, [\d.]+ .?B/s, [\d.]+ \w+ left\n", line)
    process.terminate()
    process.wait()

    screen, terminal = pty.openpty()
    process = start(world, "install", stderr=terminal)
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError), open(screen, "rb", buffering=0) as output:
        while part := output.read(1000):
            shown += part
            if b" left" in shown:
                world.origin.rate = 50_000_000
    assert process.wait() == 0
    assert re.search(rb"\rDownloading \[[# ]{16}\] .* left", shown)
    assert re.search(rb"\r +\r", shown), "the bar is wiped at the end"


@pytest.mark.parametrize("command, option", [("verify", "--trust"), ("verify", "--url"), ("gc", "--keep")])
def test_an_empty_option_does_not_pass_for_none(world, command, option):
    world.publish("1", {"a": "a"})
    assert f"{option}: it is empty" in world.ops(command, "--repo", world.repo, option, "", ok=False).stderr


@pytest.mark.parametrize(("typed", "removed"), [(b" Y \n", True), (b"\n", False)])
def test_uninstall_asks_at_a_terminal(world, typed, removed):
    world.publish("1", {"file": "text"})
    world.install()
    assert "[y/N]" in world.on_terminal(typed, "uninstall", world.game)
    assert world.game.exists() != removed


def test_settings_that_are_changed_at_once_are_all_kept(world):
    world.publish("1", {"a": "1"})
    world.install()
    wanted = {"sharing": "off", "reports": "off", "fill": "off", "metered": "on", "outage-limit": "5s", "seeds": "a:1"}
    commands = [world.start("sprout", "config", world.game, *setting) for setting in wanted.items()]
    assert [command.wait(30) for command in commands] == [0] * len(wanted)
    for name, value in wanted.items():
        assert world.sprout("config", world.game, name).stdout.decode().split() == [name, value]
