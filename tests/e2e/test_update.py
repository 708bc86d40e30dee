"""Channels, updates, rollback and upkeep of a streamed install."""

import json
import shutil

import pytest
from operations import play
from programs import LEAN, Program, clock, noise, snapshot, until

BIG = noise(2_000_000, 1)
V1 = {"menu": b"one", "big": BIG, "gone": noise(300_000, 2)}
V2 = {"menu": b"two", "moved/big": BIG[:700_000] + b"inserted" + BIG[700_000:], "new": noise(400_000, 3)}
BOOT = LEAN + '[[rule]]\nmatch = "menu"\npriority = "boot"\n'
SHOW = {"game.sh": Program(b"#!/bin/sh\ncat menu\n")}
PLAYABLE = BOOT + '[launch]\ncommand = ["game.sh"]\nmount = true\n'


def update(world, *arguments):
    return json.loads(world.sprout("update", world.game, "--json", *arguments).stdout)


def store_size(world):
    return sum(file.stat().st_size for file in (world.game / ".sprout/store").glob("*.segment"))


@pytest.fixture
def on_v1(world):
    world.publish("1", V1, BOOT)
    world.install("--all")
    world.origin.take_bytes()
    return world


@pytest.mark.portable
def test_up_to_date_is_one_request(on_v1):
    for arguments in [(), ("--all",)]:
        assert not update(on_v1, *arguments)["changed"]
        assert len(on_v1.origin.log) == 1
        on_v1.origin.take_bytes()


@pytest.mark.portable
def test_update_returns_when_playable_and_the_rest_comes_by_delta(on_v1):
    world = on_v1
    world.publish("2", V2, BOOT)
    result = world.sprout("update", world.game)
    assert "to download" in result.stderr and "of disk space" in result.stderr
    assert world.origin.take_bytes() < 15_000
    assert (world.status()["version"], world.status()["complete"]) == ("2", False)
    assert update(world, "--all")["complete"]
    assert world.origin.take_bytes() < len(V2["new"]) + 2000
    world.origin.stop()
    assert {name: world.cat(name) for name in V2} == V2
    world.sprout("cat", world.game, "gone", ok=False)


@pytest.mark.portable
@pytest.mark.parametrize("harm", ["base", "delta"])
def test_a_delta_that_fails_gives_way_to_its_chunks(on_v1, harm):
    world = on_v1
    world.publish("2", V2 | {"new": b""}, BOOT)
    update(world)
    world.origin.take_bytes()
    if harm == "base":
        (segment,) = (world.game / ".sprout/store").glob("*.segment")
        segment.write_bytes(segment.read_bytes().replace(BIG[699_990:700_010], bytes(20)))
    else:
        world.origin.tamper = lambda e: len(e.body) < 2000 and e.is_pack and setattr(e, "body", bytes(len(e.body)))
    assert world.cat("moved/big") == V2["moved/big"]
    assert world.origin.log[0].sent < 2000 < world.origin.log[-1].sent


@pytest.mark.portable
def test_far_behind_costs_only_the_changed_chunks(on_v1):
    world = on_v1
    for version in range(2, 8):
        world.publish(version, {**V1, "menu": noise(100_000, 10 + version)}, BOOT)
    update(world, "--all")
    assert world.origin.take_bytes() < 115_000
    assert world.cat("menu") == noise(100_000, 17)


@pytest.mark.portable
def test_rollback_needs_no_network_and_holds_until_the_next_update(on_v1):
    world = on_v1
    assert "no earlier release" in world.sprout("rollback", world.game, ok=False).stderr
    world.publish("2", V2, BOOT)
    update(world, "--all")
    world.origin.stop()
    world.sprout("rollback", world.game)
    assert {name: world.cat(name) for name in V1} == V1
    assert world.status()["held"]
    world.origin.start()
    assert update(world)["version"] == "2" and not world.status()["held"]


@pytest.mark.portable
def test_a_replayed_swapped_or_altered_channel_is_refused(on_v1):
    world = on_v1
    live = world.repo / "channels/live"
    old = live.read_bytes()
    world.publish("2", V2, BOOT)
    update(world)
    current = live.read_bytes()
    world.promote("1", "--channel", "beta")
    world.ops("publish", world.root / "build-1", "--repo", world.root / "other", "--version", "9", "--key", world.key)
    for served, cause in [
        (old, "older channel"),
        ((world.repo / "channels/beta").read_bytes(), "in place of 'live'"),
        ((world.root / "other/channels/live").read_bytes(), "another repo"),
        (current.replace(b'"sequence":2', b'"sequence":3'), "signature"),
        (b"<html>Sign in</html>", "sign in"),
    ]:
        live.write_bytes(served)
        assert cause in world.sprout("update", world.game, ok=False).stderr
        assert world.status()["version"] == "2"


def test_an_expired_channel_and_a_wrong_clock_are_told_apart_and_stop_no_stream(world):
    world.publish("1", V1, BOOT)
    world.install()
    later = clock("+2y")
    assert "clock" in world.sprout("update", world.game, ok=False, env=later).stderr
    world.origin.tamper = lambda exchange: exchange.headers.update(Date="Fri, 01 Jan 2100 00:00:00 GMT")
    assert "expired" in world.sprout("update", world.game, ok=False, env=later).stderr
    assert world.sprout("cat", world.game, "big", env=later).stdout == BIG


@pytest.mark.portable
def test_a_removed_release_asks_for_an_update_and_keeps_what_is_here(world):
    world.publish("1", V1, BOOT)
    world.install()
    shutil.rmtree(world.repo / "packs")
    assert "sprout update" in world.sprout("cat", world.game, "big", ok=False).stderr
    assert world.cat("menu") == b"one"


def test_an_update_waits_for_the_player_unless_it_is_required(world):
    world.publish("1", V1 | SHOW, PLAYABLE)
    world.install()
    world.publish("2", V2 | SHOW, PLAYABLE)
    result = play(world)
    assert result.stdout == b"one" and "2 is available" in result.stderr
    world.promote("2", "--required")
    assert play(world).stdout == b"two"
    world.sprout("rollback", world.game)
    assert "sprout update" in play(world, ok=False).stderr
    update(world)
    world.promote("1", "--required")
    assert play(world).stdout == b"one", "an ops rollback is required by its number, not its version"


def test_offline_in_mid_update_the_last_complete_release_plays(world):
    world.publish("1", V1 | SHOW, PLAYABLE)
    world.install("--all")
    for version in ["2", "3"]:
        world.publish(version, V2 | SHOW | {"new": noise(300_000, version)}, PLAYABLE)
        update(world)
    world.sprout("clean", world.game)
    world.origin.stop()
    assert play(world).stdout == b"one"
    assert snapshot(world.mount()) == snapshot(world.root / "build-1")


def test_an_announced_release_is_downloaded_ahead(on_v1):
    world = on_v1
    world.publish("2", V2, BOOT, "--no-channel")
    world.promote("2", "--announce")
    before = store_size(world)
    mount = world.mount()
    until(lambda: store_size(world) > before + len(V2["new"]) and world.status()["queued"] == 0)
    assert (mount / "menu").read_bytes() == b"one" and world.status()["upcoming"] == "2"
    world.sprout("stop", world.game)
    world.promote("2")
    world.origin.take_bytes()
    assert update(world, "--all")["complete"]
    assert world.origin.take_bytes() < 10_000


@pytest.mark.portable
def test_tags_are_chosen_at_install_and_later(world):
    tree = {name: noise(200_000, name) for name in ["de", "fr", "hd", "base"]}
    rules = "".join(f'[[rule]]\nmatch = "{name}"\ntags = ["{tag}"]\n' for name, tag in [("de", "lang:de"), ("fr", "lang:fr"), ("hd", "hd")])
    world.publish("1", tree, LEAN + 'optional_tags = ["hd"]\n' + rules)
    assert "lang:fr" in world.install("--tag", "lang:dee", ok=False).stderr
    world.install("--all", "--tag", "lang:de")
    assert world.origin.take_bytes() // 200_000 == 2 and world.status()["complete"]
    assert "lang:fr" in world.sprout("config", world.game, "tags", "lang:xx", ok=False).stderr
    world.sprout("config", world.game, "tags", "lang:de, hd")
    assert not world.status()["complete"]
    update(world, "--all")
    world.origin.stop()
    assert [world.cat(name) for name in ["de", "hd", "base"]] == [tree["de"], tree["hd"], tree["base"]]


@pytest.mark.portable
def test_dead_chunks_do_not_pile_up(world):
    for version in range(5):
        world.publish(version, {"data": noise(1_000_000, version)})
        world.install("--all")
    assert store_size(world) < 2_700_000
    world.sprout("clean", world.game)
    assert store_size(world) < 1_050_000
    world.sprout("rollback", world.game)
    assert world.cat("data") == noise(1_000_000, 3)


@pytest.mark.portable
def test_the_quota_evicts_the_least_recently_used_on_demand_file(world):
    tree = {"menu": noise(500_000, 0), **{f"extra/{i}": noise(1_000_000, i) for i in range(1, 5)}}
    world.publish("1", tree, BOOT + '[[rule]]\nmatch = "extra"\npriority = "on-demand"\n')
    world.install()
    world.sprout("config", world.game, "quota", "3MB")
    for name in ["extra/1", "extra/2", "extra/1", "extra/3"]:
        assert world.cat(name) == tree[name]
    assert store_size(world) < 3_000_000
    world.origin.take_bytes()
    assert all(world.cat(name) == tree[name] for name in ["extra/1", "extra/3"]) and not world.origin.log
    world.sprout("config", world.game, "quota", "1KB")
    assert world.cat("menu") == tree["menu"] and not world.origin.log


def test_listing_a_mounted_file_is_not_a_use_that_saves_it_from_the_quota(world):
    tree = {"menu": b"menu", "blank": b"blank", **{f"extra/{i}": noise(1_000_000, i) for i in range(1, 4)}}
    world.publish("1", tree, BOOT + '[[rule]]\nmatch = "extra"\npriority = "on-demand"\nstand_in = { file = "blank" }\n')
    world.install()
    world.sprout("config", world.game, "quota", "2.5MB")
    for name in ["extra/1", "extra/2"]:
        world.cat(name)
    assert (world.mount() / "extra/1").stat().st_size == 1_000_000
    world.started[-1].terminate()
    world.started[-1].wait()
    world.cat("extra/3")
    world.origin.take_bytes()
    assert world.cat("extra/2") == tree["extra/2"] and not world.origin.log
    assert world.cat("extra/1") == tree["extra/1"] and world.origin.log


def test_an_offline_repair_says_what_it_found_and_the_next_mends_it(on_v1):
    world = on_v1
    (segment,) = (world.game / ".sprout/store").glob("*.segment")
    segment.write_bytes(segment.read_bytes().replace(BIG[5000:5020], bytes(20)))
    world.origin.stop()
    assert "Found 1 damaged chunk" in world.sprout("repair", world.game, ok=False).stderr
    world.origin.start()
    world.sprout("repair", world.game)
    world.origin.stop()
    assert world.cat("big") == BIG


@pytest.mark.portable
def test_repair_fetches_only_what_is_damaged(on_v1):
    world = on_v1
    assert b"Nothing was damaged" in world.sprout("repair", world.game).stdout
    (segment,) = (world.game / ".sprout/store").glob("*.segment")
    segment.write_bytes(segment.read_bytes().replace(BIG[5000:5020], bytes(20)))
    for document in (world.game / ".sprout/documents").iterdir():
        document.write_text("{")
    world.sprout("repair", world.game)
    assert world.origin.take_bytes() < 70_000
    world.origin.stop()
    assert world.cat("big") == BIG


@pytest.mark.portable
def test_install_again_mends_a_damaged_state(on_v1):
    (on_v1.game / ".sprout/state.json").write_text("")
    assert "sprout install" in on_v1.sprout("update", on_v1.game, ok=False).stderr
    on_v1.install("--all")
    assert on_v1.origin.take_bytes() < 2000


def test_a_failed_command_does_not_hide_an_uninstall_that_was_cut_short_at_its_end(world):
    (world.game / ".sprout").mkdir(parents=True)
    world.sprout("status", world.game, ok=False)
    world.sprout("uninstall", world.game, "--yes")
    assert not world.game.exists()


def test_uninstall_asks_waits_for_the_game_and_keeps_the_players_files(on_v1):
    world = on_v1
    (world.game / "notes.txt").write_text("mine")
    assert "--yes" in world.sprout("uninstall", world.game, ok=False).stderr
    (world.mount() / "save").write_text("progress")
    assert "in use" in world.sprout("uninstall", world.game, "--yes", ok=False).stderr
    world.sprout("stop", world.game)
    world.started[0].wait(30)
    world.sprout("uninstall", world.game, "--yes")
    assert {str(path.relative_to(world.game)) for path in world.game.rglob("*")} == {"notes.txt", "player-files", "player-files/save"}


@pytest.mark.portable
def test_a_failed_install_keeps_a_store_that_lost_its_state(on_v1):
    (on_v1.game / ".sprout/state.json").unlink()
    before = store_size(on_v1)
    on_v1.install("--channel", "typo", ok=False)
    assert store_size(on_v1) == before > 0


@pytest.mark.portable
def test_a_partly_installed_release_does_not_hide_an_older_ones_patch(on_v1):
    world = on_v1
    for version in [2, 3]:
        edited = bytearray(BIG)
        edited[::20_000] = bytes([version]) * 100
        world.publish(version, V1 | {"big": bytes(edited)}, BOOT)
        update(world)
    update(world, "--all")
    assert world.origin.take_bytes() < 40_000
    assert world.cat("big") == edited


@pytest.mark.portable
def test_clean_counts_what_it_frees_however_many_chunks_it_moves(world):
    many = {f"many/{i}": b"%d" % i for i in range(5000)}
    world.publish("1", many | {"gone": noise(20_000, 1)})
    world.install("--all")
    world.publish("2", many)
    update(world, "--all")
    assert json.loads(world.sprout("clean", world.game, "--json").stdout)["freed"] > 20_000


def test_clean_takes_nothing_for_dead_under_a_damaged_page(on_v1):
    (segment,) = (on_v1.game / ".sprout/store").glob("*.segment")
    segment.write_bytes(segment.read_bytes().replace(b"e\0menu", b"e\0unem"))
    before = store_size(on_v1)
    on_v1.sprout("clean", on_v1.game)
    assert store_size(on_v1) == before


@pytest.mark.portable
@pytest.mark.parametrize("mode", ["--all", "--plain"])
def test_update_ahead_leaves_nothing_for_the_day_itself(world, mode):
    world.publish("1", V1, BOOT)
    world.install(mode)
    world.publish("2", V2, BOOT, "--no-channel")
    world.promote("2", "--announce")
    world.origin.take_bytes()
    assert update(world, "--ahead")["version"] == "1"
    assert len(V2["new"]) < world.origin.take_bytes() < len(V2["new"]) + 20_000
    world.promote("2")
    assert update(world)["complete"] and len(world.origin.log) == 1
    assert {name: world.cat(name) for name in V2} == V2
    assert mode == "--all" or store_size(world) < 50_000
