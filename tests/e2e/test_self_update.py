"""An install's own programs follow the signed channel."""

import fcntl
import threading
from subprocess import PIPE

import pytest
from installers import MENU, TREE, make, programs, programs_in_use, publish, release_programs
from installers import install, launch, run, start, starter
from platforms import PLAYER
from reader import report

NOTE = "The launcher updates itself"
# With a small pipe, the game runs until what it prints is read.
LONG_READ = ["--", "read", *["tiny"] * 2000]


def installed(world, **changed):
    publish(world)
    installer = make(world, folder=programs(world, "old", **changed))
    install(world, installer)
    return installer


def sets(world):
    return [path for path in (world.game / ".sprout/programs").iterdir() if path.is_dir()]


@pytest.mark.portable
def test_new_programs_wait_for_the_running_game(world):
    installed(world)
    launch(world, "config", "fill", "off")
    release_programs(world, programs(world, "new"))
    game = start(world, starter(world), "play", world.game, *LONG_READ, pipesize=4096)
    assert game.stdout.read(6) == "64-bit"
    assert NOTE in launch(world, "update").partition("The game can be played now")[2]
    assert programs_in_use(world) == "old" and game.poll() is None
    assert game.stdout.read().count(report("tiny", TREE["tiny"])) == 2000 and game.wait() == 0
    assert programs_in_use(world) == "new"
    assert NOTE not in launch(world, "update")


@pytest.mark.portable
@pytest.mark.parametrize("program", ["sprout", "sproutd"])
def test_programs_that_do_not_start_are_refused_once(world, program):
    installed(world)
    release_programs(world, programs(world, "bad", **{program: b"not a program"}))
    assert NOTE in launch(world, "update")
    assert programs_in_use(world) == "old"
    world.origin.take_bytes()
    assert NOTE not in launch(world, "update")
    assert world.origin.take_bytes() < 10_000 and len(sets(world)) == 1
    release_programs(world, programs(world, "mended"))
    launch(world, "update")
    assert programs_in_use(world) == "mended"


def test_waiting_programs_are_dropped_as_soon_as_the_channel_withdraws_them(world):
    installed(world)
    launch(world, "config", "fill", "off")
    release_programs(world, programs(world, "withdrawn"))
    assert NOTE in launch(world, "update")
    release_programs(world, programs(world, "later"))
    world.sprout("play", world.game)
    assert programs_in_use(world) != "withdrawn"


def test_gc_keeps_programs_that_the_channel_named_lately(world):
    publish(world)
    for name in ["earlier", "later"]:
        release_programs(world, programs(world, name))
    packs = set((world.repo / "packs").iterdir())
    world.ops("gc", "--repo", world.repo)
    assert set((world.repo / "packs").iterdir()) == packs


def test_background_fill_gets_them_too(world):
    installed(world)
    release_programs(world, programs(world, "new"))
    game = start(world, starter(world), "play", world.game, *LONG_READ, pipesize=4096, stderr=PIPE)
    assert any(NOTE in line for line in game.stderr)
    game.communicate()
    assert programs_in_use(world) == "new"


def test_a_downloader_that_is_just_ending_does_not_put_the_switch_off(world):
    installed(world)
    release_programs(world, programs(world, "new"))
    launch(world, "config", "fill", "off")
    assert NOTE in launch(world, "update")
    lock = (world.game / ".sprout/sproutd.lock").open()
    fcntl.flock(lock, fcntl.LOCK_EX)
    threading.Timer(0.05, lock.close).start()
    assert programs_in_use(world) == "new"


def test_a_window_that_crashes_as_it_opens_gives_way_to_the_one_before(world):
    installed(world, sprout_window=b"#!/bin/sh\necho old window\n")
    release_programs(world, programs(world, "bad", sprout_window=b'#!/bin/sh\n[ "$1" = --version ] || kill -SEGV $$\n'))
    launch(world, "update")
    assert programs_in_use(world) == "bad"
    assert run(world, starter(world), env={"DISPLAY": "none"}) == "old window\n"
    assert NOTE not in launch(world, "update")
    assert programs_in_use(world) == "old"


def test_altered_programs_are_never_unpacked_and_a_cut_download_resumes(world):
    installer = installed(world)
    release_programs(world, programs(world, "new"))
    world.ops("gc", "--repo", world.repo, "--keep", "0s")
    world.ops("verify", "--repo", world.repo)
    world.origin.tamper = lambda exchange: exchange.is_pack and setattr(exchange, "body", exchange.body[::-1])
    assert "damaged data" in launch(world, "update")
    assert len(sets(world)) == 1
    size = world.origin.take_bytes() // 2

    def cut_halfway(exchange):
        if exchange.is_pack and sum(each.sent for each in world.origin.log) > size // 2:
            exchange.replace(404)

    world.origin.tamper = cut_halfway
    assert "Could not update the launcher" in launch(world, "update")
    world.origin.tamper = lambda exchange: None
    assert NOTE in launch(world, "update")
    assert world.origin.take_bytes() < size + 2_200_000, "only the last batch written and the one under way come twice"
    assert programs_in_use(world) == "new"
    install(world, installer)
    assert programs_in_use(world) == "new"


def test_a_game_with_another_protocol_gets_a_version_error(world):
    publish(world, library=PLAYER.bin.parent / "tests/bin/older/libsprout.so.0")
    install(world, make(world))
    assert report("menu.txt", MENU) in launch(world, "play", "--", "read", "menu.txt")
    launch(world, "config", "fill", "off")
    assert "different protocols" in launch(world, "play", "--", "read", "level.bin", ok=False)
