"""An install's own programs follow the signed channel."""

import json
import subprocess
import threading

import pytest
from installers import LEVEL, MENU, install, launch, make, programs, programs_in_use, publish, release_programs, run, start, starter
from platforms import PLAYER
from programs import until
from reader import report

NOTE = "The launcher updates itself"


def installed(world, **changed):
    publish(world)
    installer = make(world, folder=programs(world, "old", **changed))
    install(world, installer)
    return installer


def sets(world):
    return [path for path in (world.game / ".sprout/programs").iterdir() if path.is_dir()]


def is_programs(world, exchange):
    channel = json.loads((world.repo / "channels/live").read_text().split("\n", 2)[2])
    return channel["programs"][PLAYER.name]["pack"] in exchange.path


@pytest.mark.portable
def test_new_programs_wait_for_the_running_game(world):
    installed(world)
    release_programs(world, programs(world, "new"))
    go_on = threading.Event()
    world.origin.tamper = lambda exchange: exchange.is_pack and not is_programs(world, exchange) and go_on.wait(60)
    game = start(world, starter(world), "play", world.game, "--", "read", "level.bin")
    assert game.stdout.readline().strip() == "64-bit"
    # Its read is under way, and background fill has yet to get the programs.
    assert programs_in_use(world) == "old"
    go_on.set()
    assert report("level.bin", LEVEL) in game.communicate(timeout=60)[0]
    launch(world, "update")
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

    world.origin.tamper = lambda exchange: len(world.origin.log) > 4 and exchange.is_pack and exchange.replace(404)
    assert "Could not update the launcher" in launch(world, "update")
    world.origin.tamper = lambda exchange: None
    assert NOTE in launch(world, "update")
    assert world.origin.take_bytes() < size + 1_200_000
    assert programs_in_use(world) == "new"
    install(world, installer)
    assert programs_in_use(world) == "new"


def test_a_game_with_another_protocol_gets_a_version_error(world):
    publish(world, library=PLAYER.bin.parent / "tests/bin/older/libsprout.so.0")
    install(world, make(world))
    assert report("menu.txt", MENU) in launch(world, "play", "--", "read", "menu.txt")
    launch(world, "config", "fill", "off")
    assert "different protocols" in launch(world, "play", "--", "read", "level.bin", ok=False)
