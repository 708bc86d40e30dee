"""Meadow, the reference game, streaming from a real install."""

import json
import shutil
import subprocess

import pytest
from platforms import LINUX, PLAYER, WINDOWS
from programs import LEAN

pytestmark = pytest.mark.portable

FILES = ["meadow.exe", "sprout.dll", "sprout-world.dll"] if PLAYER is WINDOWS else ["meadow", "libsprout.so.0", "libsprout-world.so.0"]


def walk(world, *options):
    return json.loads(world.sprout("play", world.game, "--", "--headless", *options).stdout.splitlines()[-1])


def test_it_starts_offline_and_streams_pages_rather_than_cells(world):
    build = world.root / "build"
    build.mkdir()
    for name in FILES:
        shutil.copy(PLAYER.bin / name, build)
    subprocess.run([LINUX.bin / "make-meadow", build, "12"], check=True)
    config = build / "sprout.toml"
    config.write_text(config.read_text().replace('boot_budget = "16MB"\n', LEAN))
    world.ops("publish", build, "--repo", world.repo, "--version", "1", "--key", world.key, "--effort", "fast")
    world.install()
    world.sprout("config", world.game, "fill", "off")

    world.origin.stop()
    start = walk(world, "--seconds", "0.2")
    assert start["loads"] >= 16 and start["frames_without_overview"] == 0
    away = walk(world, "--seconds", "6", "--speed", "10", "--teleport-every", "1")
    assert away["frames_with_holes"] > 0

    world.origin.start()
    world.origin.take_bytes()
    online = walk(world, "--seconds", "5.2", "--speed", "3", "--teleport-every", "3", "--screenshots", world.root)
    assert online["loads"] > start["loads"]
    assert (world.root / "005.jpg").read_bytes()[:2] == b"\xff\xd8"
    assert 0 < world.origin.take_bytes() < 16 * 250_000
