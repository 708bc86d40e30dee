"""History, rollback, rollouts, go-live times, notes, platforms and expiry."""

import json
import shutil

import pytest
from operations import DAY, change, iso, listed, play, publish, refusal, served, set_server_clock, update
from programs import LEAN, clock, noise, write_tree


def test_channels_releases_and_history_are_listed(world):
    publish(world, "1")
    publish(world, "2", "--channel", "beta")
    world.promote("2", "--percent", "2.5%")
    assert [(each["name"], each["release"]["version"]) for each in listed(world, "channels")] == [("beta", "2"), ("live", "1")]
    assert [(each["name"], each["channels"]) for each in listed(world, "releases")] == [("2", ["beta", "live (2.5%)"]), ("1", ["live"])]
    assert [each["change"] for each in listed(world, "history")] == ["promote 2 to 2.5%", "publish 1"]
    assert "beta, live" in world.ops("history", "--repo", world.repo, "--channel", "bta", ok=False).stderr
    assert "not a repo" in world.ops("channels", "--repo", world.root / "typo", ok=False).stderr


@pytest.mark.parametrize("harm", ["deleted", "restored"])
def test_a_lost_channel_goes_on_from_its_history(world, harm):
    publish(world, "1")
    live = world.repo / "channels/live"
    backup = live.read_bytes()
    publish(world, "2")
    world.install()
    live.unlink() if harm == "deleted" else live.write_bytes(backup)
    publish(world, "3")
    assert served(world)["sequence"] == 3 and update(world) == "3"


def test_rollback_steps_back_past_what_was_withdrawn_and_players_must_follow(world):
    publish(world, "1")
    assert "no earlier version" in change(world, "rollback", ok=False).stderr
    publish(world, "2")
    world.install()
    change(world, "rollback")
    assert [each["channels"] for each in listed(world, "releases")] == [["withdrawn from live"], ["live"]]
    assert play(world).stdout == b"1"
    publish(world, "3")
    publish(world, "4")
    change(world, "rollback")
    assert play(world).stdout == b"1", "only a withdrawn version's players have to move"
    change(world, "rollback")
    channel = served(world)
    assert (channel["release"]["version"], channel["withdrawn"], channel["sequence"]) == ("1", ["2", "4", "3"], 7)
    change(world, "rollback", "2")
    assert update(world) == "2"


def test_rollback_knows_a_version_that_went_live_by_the_clock(world):
    publish(world, "1")
    for version in "23":
        publish(world, version, "--no-channel")
    world.promote("2", "--at", iso(DAY))
    change(world, "promote", "3", env=clock("+2d"))
    for expected in "21":
        change(world, "rollback", env=clock("+2d"))
        assert served(world)["release"]["version"] == expected


@pytest.mark.portable
@pytest.mark.parametrize("mode, most", [("--all", 5_000), ("--plain", 150_000)])
def test_following_a_rollback_is_cheap(world, mode, most):
    good = noise(2_000_000, 1)
    world.publish("1", {"big": good})
    world.install(mode)
    world.publish("2", {"big": good[:900_000] + b"bad" + good[900_000:]})
    update(world, "--all")
    change(world, "rollback")
    world.origin.take_bytes()
    assert update(world, "--all") == "1"
    assert world.origin.take_bytes() < most


def test_rollback_ends_a_rollout_and_an_announcement(world):
    publish(world, "1")
    world.install()
    for version in "23":
        publish(world, version, "--no-channel")
    world.promote("2", "--percent", "99.99")
    (world.game / ".sprout/rollout-secret").write_text("0")
    assert update(world) == "2"
    world.promote("3", "--at", iso(DAY))
    change(world, "rollback")
    assert (served(world)["rollout"], served(world)["upcoming"]) == (None, None)
    assert play(world).stdout == b"1"


def test_a_rollout_is_raised_halted_and_finished_and_nobody_flips(world):
    publish(world, "1")
    installs = [world.root / f"player{i}" for i in range(6)]
    for i, folder in enumerate(installs):
        world.install(folder=folder)
        (folder / ".sprout/rollout-secret").write_text(f"secret {i}")
    for version in "23":
        publish(world, version, "--no-channel")

    def versions():
        return "".join(update(world, folder=folder) for folder in installs)

    world.promote("2", "--percent", "50")
    half = versions()
    assert set(half) == {"1", "2"}
    world.promote("2", "--percent", "99.99")
    change(world, "halt")
    assert versions() == half, "those who had not taken it wait, and those who had keep it"
    world.promote("3", "--percent", "0.01")
    assert versions() == half
    world.promote("3")
    assert versions() == "333333"
    assert not any("secret" in str(exchange.asked) + exchange.path for exchange in world.origin.log)
    assert len({str(exchange.asked) for exchange in world.origin.log if exchange.path == "/channels/live"}) == 1


def test_a_new_channel_is_pointed_out_as_it_may_be_a_slip(world):
    build = publish(world, "1")
    assert "'lvie' is new, beside live" in change(world, "publish", build, "--version", "2", "--channel", "lvie").stderr
    assert "'beta' is new, beside live, lvie" in change(world, "promote", "2", "--channel", "beta").stderr
    assert "is new" not in change(world, "promote", "1", "--channel", "beta").stderr


@pytest.mark.parametrize("address", ["s3:/games/kart", "s3:games", "S3:/games", "https:/cdn.invalid/kart"])
def test_an_address_that_lost_a_slash_is_not_taken_for_a_folder(world, address):
    assert "give a folder or s3://" in world.ops("channels", "--repo", address, ok=False).stderr


def test_a_wrong_percentage_changes_nothing(world):
    publish(world, "1")
    publish(world, "2", "--no-channel")
    for percent in ["", "0", "101", "-5", "0,5", "nan", "five", "0.001"]:
        assert "--percent" in change(world, "promote", "2", "--percent", percent, ok=False).stderr
    assert "no rollout" in change(world, "halt", ok=False).stderr
    assert served(world)["sequence"] == 1


def test_a_go_live_time_goes_by_the_servers_clock(world):
    publish(world, "1")
    world.install()
    publish(world, "2", "--no-channel")
    world.promote("2", "--at", iso(DAY))
    assert update(world, env=clock("+30d")) == "1"
    world.sprout("stop", world.game)
    set_server_clock(world, 2 * DAY)
    assert update(world, env=clock("-30d")) == "2"
    set_server_clock(world, 0)
    assert update(world) == "2", "a server that lags takes nobody back"


@pytest.mark.portable
def test_notes_follow_their_version_and_are_kept_offline(world):
    notes = world.root / "notes.txt"
    notes.write_bytes("\ufeffFaster karts\r\n<b>Caf\u00e9</b> \x1b[31mtrack\r\n".encode())
    world.publish("1", {"a": "1"}, LEAN, "--notes", notes)
    world.install()
    notes.write_text("Fixse")
    world.publish("2", {"a": "2"}, LEAN, "--notes", notes, "--no-channel")
    world.promote("2")
    update(world)
    notes.write_text("Fixes")
    world.promote("2", "--notes", notes)
    update(world)
    world.origin.log.clear()
    update(world)
    assert [exchange.path for exchange in world.origin.log] == ["/channels/live"]
    world.origin.stop()
    kept = json.loads(world.sprout("notes", world.game, "--json").stdout)["notes"]
    assert kept == [{"version": "2", "text": "Fixes"}, {"version": "1", "text": "Faster karts\n<b>Caf\u00e9</b> \x1b[31mtrack"}]
    assert b"\x1b" not in world.sprout("notes", world.game).stdout
    for content, cause in [("Fixes".encode("utf-16"), "UTF-8"), (b"\r\n", "empty")]:
        notes.write_bytes(content)
        assert cause in change(world, "promote", "2", "--notes", notes, ok=False).stderr


def test_altered_notes_are_not_kept_and_stop_nothing(world):
    notes = write_tree(world.root, {"notes.txt": "True"}) / "notes.txt"
    publish(world, "1", "--notes", notes)
    world.origin.tamper = lambda exchange: exchange.path.startswith("/notes/") and exchange.replace(200, b"False")
    world.install()
    assert json.loads(world.sprout("notes", world.game, "--json").stdout)["notes"] == []


def publish_for(world, version, platform, *arguments):
    tree = {"shared": noise(500_000, version), "program": platform + version}
    world.publish(version, tree, LEAN + 'platforms = ["linux", "windows"]\n', "--platform", platform, *arguments)


@pytest.mark.portable
def test_platforms_share_chunks_and_move_together(world):
    here = world.player.name
    for platform in ["windows", "linux"]:
        publish_for(world, "1", platform)
    assert sum(pack.stat().st_size for pack in (world.repo / "packs").iterdir()) < 510_000
    world.install()
    assert world.cat("program").decode() == here + "1"
    publish_for(world, "2", "linux")
    assert served(world)["release"]["version"] == "1"
    assert "--platform windows" in change(world, "promote", "2", ok=False).stderr
    assert "move together" in change(world, "promote", "2~linux", ok=False).stderr
    publish_for(world, "2", "windows")
    assert update(world) == f"2~{here}" and world.cat("program").decode() == here + "2"
    change(world, "rollback")
    assert [build["version"] for build in served(world)["release"]["builds"]] == ["1~linux", "1~windows"]
    assert update(world) == f"1~{here}"


def test_publish_signs_no_build_that_it_did_not_make(world):
    publish(world, "1")
    publish_for(world, "2", "windows", "--no-channel")
    build = write_tree(world.root / "all", {"program": "all"})
    refused = world.ops("publish", build, "--repo", world.repo, "--version", "2", "--key", world.key, ok=False)
    assert "2~windows" in refused.stderr and served(world)["release"]["version"] == "1"


def test_a_release_that_was_replaced_in_the_repo_is_not_signed_again(world):
    for version in "12":
        publish(world, version)
    publish(world, "3", "--no-channel")
    world.promote("3", "--percent", "5")
    for version in "13":
        (world.repo / "releases" / version).unlink()
        shutil.rmtree(world.repo / "layouts" / version)
        world.publish(version, {"other": version}, LEAN, "--no-channel")
    assert "not the release that the channel signed" in change(world, "rollback", "1", ok=False).stderr
    assert "not the release that the channel signed" in change(world, "promote", "3", ok=False).stderr


def test_gc_keeps_what_history_names_after_a_backup_is_put_back(world):
    publish(world, "1")
    backup = (world.repo / "channels/live").read_bytes()
    publish(world, "2")
    publish(world, "3", "--no-channel")
    (world.repo / "channels/live").write_bytes(backup)
    world.ops("gc", "--repo", world.repo, env=clock("+100d"))
    change(world, "renew")
    world.install()
    assert play(world).stdout == b"2"


def test_a_platform_that_is_dropped_keeps_what_it_has(world):
    publish(world, "1")
    world.install()
    publish_for(world, "2", "windows", "--no-channel")
    world.promote("2", "--drop-platform", "linux")
    assert "no build for linux" in refusal(world)
    assert play(world).stdout == b"1"


def test_ops_are_warned_well_before_expiry_and_renew_extends_every_channel(world):
    publish(world, "1")
    world.promote("1", "--channel", "beta")
    world.ops("channels", "--repo", world.repo, "--check", env=clock("+270d"))
    late = clock("+280d")
    assert "'beta' expires" in world.ops("channels", "--repo", world.repo, "--check", env=late, ok=False).stderr
    assert "sprout-ops renew" in change(world, "promote", "1", env=late).stderr
    assert change(world, "renew", env=late).stderr == ""
    world.ops("channels", "--repo", world.repo, "--check", env=clock("+500d"))
    change(world, "renew", "--for", "30d", "--channel", "beta")
    world.promote("1", "--channel", "beta")
    assert served(world, "beta")["expires"] - served(world, "beta")["issued"] == 30 * DAY


def test_an_expired_channel_is_reported_and_the_game_still_plays(world):
    publish(world, "1")
    world.install()
    publish(world, "2", "--required")
    state = world.game / ".sprout/state.json"
    shutil.move(world.repo / "releases/2", world.root)
    refusal(world)
    assert json.loads(state.read_text())["required_sequence"] == 2
    world.sprout("stop", world.game)
    set_server_clock(world, 730 * DAY)
    played = play(world, env=clock("+2y"))
    assert played.stdout == b"1" and "expired" in played.stderr
    assert b"expired" in world.sprout("status", world.game, env=clock("+2y")).stdout
    shutil.move(world.root / "2", world.repo / "releases")
    change(world, "renew", env=clock("+2y"))
    assert update(world, env=clock("+2y")) == "2"
