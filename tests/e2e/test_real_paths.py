"""sprout_fetch_path, for engines that want a path."""

import json

import pytest
from obedient import NORMAL, NOT_FOUND, Need, Obedient
from programs import Link, noise, snapshot, until, write_tree
from reader import install_without_fill, publish_reader, report

RULES = """
[[rule]]
match = "data"
priority = "on-demand"
[[rule]]
match = ["data/dlc/**", "data/extra"]
tags = ["dlc"]
"""
TREE = {
    "data/dlc/é.pck": noise(300_000, 1),
    "data/dlc/deep/empty": b"",
    "data/extra": noise(1000, 2),
    "data/big.pak": noise(4_500_000, 3),
}


def install(world, platform, tree=TREE):
    build = publish_reader(world, platform, tree, RULES)
    install_without_fill(world)
    return build


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.portable
def test_a_file_a_folder_and_a_tag_become_real_and_are_counted_cleaned_and_uninstalled(world, platform):
    install(world, platform)
    with Obedient(world) as game:
        pack = game.real_path("data/../data/dlc/é.pck")
        assert pack.is_absolute() and pack.read_bytes() == TREE["data/dlc/é.pck"]
        assert world.origin.take_bytes() < 320_000
        assert files(game.real_path("data/dlc")) == {"é.pck": TREE["data/dlc/é.pck"], "deep/empty": b""}
        assert files(game.real_path("dlc", "tag-path")) == {path: TREE[path] for path in TREE if "big" not in path}
        for command in ("path", "tag-path"):
            game.ask(command, NORMAL, "../none")
            assert game.event()[0] == NOT_FOUND
        world.sprout("clean", world.game)
        assert pack.exists(), "a running game keeps them"
    assert 301_000 <= world.status()["engine_files"] < 310_000
    assert json.loads(world.sprout("clean", world.game, "--json").stdout)["freed"] >= 301_000
    assert not pack.exists() and world.status()["engine_files"] == 0
    world.origin.stop()
    with Obedient(world) as game:
        assert game.real_path("data/dlc/é.pck").read_bytes() == TREE["data/dlc/é.pck"]
    world.sprout("uninstall", world.game, "--yes")
    assert not world.game.exists()


def test_an_update_leaves_a_running_game_its_files_and_moves_the_unchanged_ones_later(world, platform):
    install(world, platform)
    changed = {**TREE, "data/dlc/é.pck": noise(300_000, 9)}
    del changed["data/dlc/deep/empty"]
    with Obedient(world) as game:
        first = game.real_path("data")
        identity = (first / "big.pak").stat().st_ino
        publish_reader(world, platform, changed, RULES, version="2")
        world.sprout("update", world.game)
        with Obedient(world) as newer:
            assert newer.real_path("data/dlc/é.pck").read_bytes() == changed["data/dlc/é.pck"]
        assert game.real_path("data") == first
        assert files(first.parent) == TREE
    with Obedient(world) as game:
        second = game.real_path("data")
        assert files(second.parent) == changed
        assert (second / "big.pak").stat().st_ino == identity and files(first.parent) == {}
    world.sprout("rollback", world.game)
    with Obedient(world) as game:
        assert files(game.real_path("data").parent) == TREE


def test_a_file_is_never_there_in_part_and_a_changed_one_is_replaced_whole(world, platform):
    install(world, platform)
    world.origin.rate = 2_000_000
    with Obedient(world) as game:
        game.ask("path", NORMAL, "data/big.pak")
        until(lambda: sum(exchange.sent for exchange in world.origin.log) > 200_000)
        world.kill_daemons()
        assert not list(world.game.rglob("big.pak"))
        world.origin.rate = None
        assert game.event()[0] == 0
        pak = game.real_path("data/big.pak")
        assert pak.read_bytes() == TREE["data/big.pak"]
        with pak.open("r+b", buffering=0) as edited:
            edited.write(b"scribble")
            assert game.real_path("data/big.pak").read_bytes() == TREE["data/big.pak"]
            edited.seek(0)
            assert edited.read(8) == b"scribble", "it was not patched in place"


def test_links_become_copies(world, platform):
    links = {"data/mix/one": Link("../hop"), "data/hop": Link("extra"), "data/mix/all": Link("../dlc/deep")}
    install(world, platform, {**TREE, **links, "data/mix/up": Link("..")})
    with Obedient(world) as game:
        for _ in range(2):
            assert files(game.real_path("data/mix")) == {"one": TREE["data/extra"], "all/empty": b""}


def test_a_build_a_plain_install_and_an_overlay_give_their_own_files(world, platform):
    build = publish_reader(world, platform, TREE, RULES)
    world.install("--plain")
    for folder in (build, world.game):
        before = snapshot(folder)
        with Obedient(world, folder) as game:
            assert game.real_path("data/extra") == folder / "data/extra"
            assert game.real_path("dlc", "tag-path") == folder
        assert snapshot(folder) == before


@pytest.mark.portable
def test_an_overlay_spares_the_download(world, platform):
    install(world, platform)
    mod = write_tree(world.root / "mod", {"data/big.pak": b"mine", "new/file": b"new"})
    with Obedient(world) as game:
        assert game.ask("overlay", "-", mod) == "0"
        assert game.ask("read", "data/big.pak") == report("data/big.pak", b"mine")
        assert game.real_path("data/big.pak") == mod / "data/big.pak"
        assert game.real_path("new") == mod / "new"
        for path in ("data/big.pak", "new"):
            game.prefetch(path)
            assert game.event() == (0, "")
        assert game.forecast(Need("data/big.pak"), Need("new"), Need("data/extra")).complete_bytes == 1000
    assert world.origin.take_bytes() < 10_000
