"""Updates beside a compiled game that is running, and on a disk that is too small, on either platform."""

import os
import subprocess

import pytest
from programs import noise
from reader import play, publish_reader, report, start_reader

pytestmark = [pytest.mark.portable, pytest.mark.parametrize("how", [["--plain"], []])]
ON_DISK = '[[rule]]\nmatch = "data/bank"\non_disk = true\n'
# The game lists more than a pipe holds, so it runs until the test has read that.
MANY = {f"data/a{i:04}{'x' * 100}": b"" for i in range(900)}


def test_a_running_game_keeps_its_release_and_the_switch_waits(world, how):
    publish_reader(world, world.player, MANY | {"data/bank": b"one"}, ON_DISK)
    world.install("--all", *how)
    playing = start_reader(world, "walk")
    assert playing.stdout.readline()
    publish_reader(world, world.player, MANY | {"data/bank": b"two"}, ON_DISK, version="2")
    updating = world.start("sprout", "update", world.game, stderr=subprocess.PIPE)
    assert any(b"The game is running" in line for line in updating.stderr)
    assert (world.game / "data/bank").read_bytes() == b"one"
    assert report("data/bank", b"one") in playing.stdout.read().splitlines()
    assert (playing.wait(60), updating.wait(60)) == (0, 0)
    assert play(world, "read", "data/bank")[-1] == report("data/bank", b"two")


@pytest.fixture
def small_disk(tmp_path):
    """A real mount, since Wine's server cannot see into another namespace."""
    if os.geteuid() != 0:
        pytest.skip("mounting a small disk needs root")
    (disk := tmp_path / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", disk], check=True)
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.only("windows")
@pytest.mark.parametrize("when", ["before", "during"])
def test_too_little_disk_names_the_bytes_and_the_old_release_plays(small_disk, world, how, when):
    world.game = small_disk / "game"
    publish_reader(world, world.player, {"data/bank": b"one"}, ON_DISK)
    world.install(*how)
    publish_reader(world, world.player, {"data/bank": noise(3_000_000, 1)}, ON_DISK, version="2")
    filler = small_disk / "filler"

    def fill():
        room = os.statvfs(small_disk)
        filler.write_bytes(bytes(room.f_bavail * room.f_frsize - 500_000))

    if when == "before":
        fill()
    world.origin.tamper = lambda sent: len(sent.body) > 500_000 and not filler.exists() and fill()
    error = world.sprout("update", world.game, ok=False).stderr.splitlines()[-1]
    assert " MB" in error and "free" in error
    assert play(world, "read", "data/bank")[-1] == report("data/bank", b"one")
    world.origin.tamper = lambda sent: None
    filler.unlink()
    world.sprout("update", world.game)
    assert (world.game / "data/bank").read_bytes() == noise(3_000_000, 1)
