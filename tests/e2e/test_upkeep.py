"""gc, verify and repacking, as releases pile up."""

import json
import os
import random
import shutil

import pytest
from operations import keygen
from programs import LEAN, clock, noise, snapshot


def game(version):
    return {"shared": noise(100_000, 0), "own": noise(50_000, version)}


def ops_on_day(world, day, *arguments):
    result = world.ops(*arguments, "--repo", world.repo, "--json", env=clock(f"+{day}d"))
    return json.loads(result.stdout)


def test_gc_keeps_what_was_live_in_the_last_90_days(world):
    world.publish("1", game(1))
    for version in (2, 3, 4, 5):
        world.publish(str(version), game(version), LEAN, "--no-channel")
    ops_on_day(world, 100, "promote", "2", "--key", world.key)
    ops_on_day(world, 100, "promote", "3", "--key", world.key, "--announce")
    assert ops_on_day(world, 89, "gc")["removed"] == []
    assert ops_on_day(world, 189, "gc")["removed_versions"] == ["4"]
    assert ops_on_day(world, 191, "gc")["kept_versions"] == ["2", "3", "5"]
    world.ops("verify", "--repo", world.repo)
    assert "one of 2, 3, 5" in world.ops("promote", "1", "--repo", world.repo, "--key", world.key, ok=False).stderr
    world.install("--plain")
    assert snapshot(world.game) == snapshot(world.root / "build-2")


def test_gc_keeps_what_a_channel_named_since_it_was_made_again_under_another_key(world):
    for version in (1, 2, 3, 4):
        world.publish(str(version), game(version))
    (world.repo / "channels/live").unlink()
    key = keygen(world, "other.key")
    for version in (1, 2):
        ops_on_day(world, 100, "promote", version, "--key", key)
    assert ops_on_day(world, 101, "gc")["removed_versions"] == ["3"]


def test_gc_removes_old_drafts_and_a_layout_that_was_replaced_before_it_was_live(world):
    world.publish("1", game(1), LEAN, "--no-channel")
    (first,) = (world.repo / "layouts/1").iterdir()
    world.publish("1", game(1), "")
    for name in ("old", "young"):
        (world.repo / f"packs/.draft-{name}").write_bytes(b"half")
    os.utime(world.repo / "packs/.draft-old", (0, 0))
    before = snapshot(world.repo)
    assert b"Would free" in world.ops("gc", "--repo", world.repo, "--dry-run").stdout
    assert snapshot(world.repo) == before
    world.ops("gc", "--repo", world.repo)
    assert [path.name for path in world.repo.glob("packs/.draft-*")] == [".draft-young"]
    assert not first.exists()
    world.ops("verify", "--repo", world.repo)


def test_gc_sees_what_was_moved_behind_a_link(world):
    world.publish("1", game(1))
    world.publish("2", game(2))
    for folder in (world.repo / "layouts/1", world.repo / "packs"):
        folder.symlink_to(folder.rename(world.root / f"moved-{folder.name}"))
    assert json.loads(world.ops("gc", "--repo", world.repo, "--json").stdout)["removed"] == []


@pytest.mark.parametrize("command", ["gc", "verify"])
def test_a_folder_that_is_no_repo_is_refused(world, command):
    assert "publish --repo" in world.ops(command, "--repo", world.root, ok=False).stderr


def test_verify_finds_any_object_that_is_changed_cut_or_lost(world):
    world.publish("1", game(1))
    world.publish("2", game(1) | {"own": noise(50_000, 1) + b"more"})
    assert json.loads(world.ops("verify", "--repo", world.repo, "--json").stdout)["problems"] == []
    for path in [*world.repo.glob("packs/*.bin"), *world.repo.glob("releases/*"), *world.repo.glob("layouts/2/*")]:
        whole = path.read_bytes()
        path.write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
        assert path.name in world.ops("verify", "--repo", world.repo, ok=False).stderr
        path.write_bytes(whole[:-1])
        assert path.name in world.ops("verify", "--repo", world.repo, "--quick", ok=False).stderr
        path.unlink()
        assert path.name in world.ops("verify", "--repo", world.repo, "--quick", ok=False).stderr
        path.write_bytes(whole)
    world.ops("keygen", world.root / "other.key")
    assert "key" in world.ops("verify", "--repo", world.repo, "--trust", world.root / "other.key.pub", ok=False).stderr


@pytest.mark.parametrize("config", [LEAN, ""], ids=["outside the boot set", "inside it"])
def test_a_first_install_stays_cheap_as_releases_pile_up(world, config):
    def first_install(name):
        world.origin.log.clear()
        world.install("--all", folder=world.root / name)
        return len(world.origin.log), world.origin.take_bytes()

    chance = random.Random(1)
    files = {str(number): noise(8_000, number) for number in range(200)}
    for version in range(12):
        files |= {name: noise(8_000, chance.random()) for name in chance.sample(sorted(files), 4)}
        world.publish(str(version), files, "delta_releases = 0\n" + config, "--effort", "fast")
    requests, size = first_install("aged")
    shutil.rmtree(world.repo)
    world.publish("clean", files, config, "--effort", "fast")
    clean_requests, clean_size = first_install("clean")
    assert requests <= 2 * clean_requests
    assert size <= 1.1 * clean_size
