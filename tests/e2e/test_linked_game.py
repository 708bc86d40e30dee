"""`sprout play` of a game that links libsprout and is part of the release; on Windows as 64-bit and as 32-bit."""

import os
import signal
import threading

import pytest
from platforms import PLAYER, WINDOWS, WINDOWS32
from programs import Link, noise, noisy_png, prose, until
from reader import install_without_fill, play, publish_reader, report, start_reader

BUILDS = {"64-bit": WINDOWS, "32-bit": WINDOWS32} if PLAYER is WINDOWS else {"64-bit": PLAYER}
pytestmark = [pytest.mark.portable, pytest.mark.parametrize("bits", BUILDS)]

LEVEL = noise(900_000, 1)


def test_missing_files_are_read_through_the_downloader(world, bits):
    tree = {"level.bin": LEVEL, "empty": b"", "文本/故事.txt": prose(300_000, 2)}
    publish_reader(world, BUILDS[bits], {**tree, "again": Link("文本"), "dangling": Link("nowhere")})
    world.game = world.root / "我的 游戏"
    install_without_fill(world)
    assert not world.status()["complete"]
    lines = play(world, "walk")
    assert lines[0] == bits
    tree["again/故事.txt"] = tree["文本/故事.txt"]
    assert set(lines) >= {report(path, content) for path, content in tree.items()}
    assert world.origin.take_bytes() > len(LEVEL)
    assert not (world.game / "level.bin").exists()


def test_a_stand_in_comes_first_and_then_word_of_the_real_file(world, bits):
    real = noisy_png(512, 0)
    publish_reader(world, BUILDS[bits], {"hero.png": real}, '[[rule]]\nmatch = "*.png"\nstand_in = "smaller-image"\n')
    install_without_fill(world)
    seen = threading.Event()
    world.origin.tamper = lambda exchange: len(exchange.body) > 55_000 and seen.wait(60)
    game = start_reader(world, "stream", "hero.png")
    assert game.stdout.readline().strip() == bits
    level, size, _ = game.stdout.readline().split(maxsplit=2)
    seen.set()
    assert int(level) > 0 and int(size) < len(real) / 10
    assert game.communicate(timeout=60)[0].splitlines() == ["event 7", report("hero.png", real)]
    assert game.returncode == 0


def start_slow_read(world, bits):
    publish_reader(world, BUILDS[bits], {"level.bin": LEVEL})
    install_without_fill(world)
    world.origin.rate = 20_000
    launcher = start_reader(world, "read", "level.bin")
    until(lambda: any(exchange.is_pack and exchange.sent > 2000 for exchange in world.origin.log))
    return launcher


def test_a_read_outlives_the_downloader(world, bits):
    launcher = start_slow_read(world, bits)
    assert world.daemons()
    world.kill_daemons()
    world.origin.rate = None
    assert launcher.communicate(timeout=60)[0].splitlines() == [bits, report("level.bin", LEVEL)]
    assert launcher.returncode == 0


def test_the_downloader_outlives_a_game_and_then_ends(world, bits):
    launcher = start_slow_read(world, bits)
    (game,) = world.processes("reader")
    os.kill(game, signal.SIGKILL)
    launcher.wait(60)
    until(lambda: not world.daemons())
    world.origin.rate = None
    assert play(world, "read", "level.bin") == [bits, report("level.bin", LEVEL)]


def test_the_game_ends_with_its_launcher(world, bits):
    launcher = start_slow_read(world, bits)
    assert world.processes("reader")
    launcher.kill()
    until(lambda: not world.processes("reader") and not world.daemons())
