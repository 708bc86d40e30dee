"""Real files: plain installs, and the on_disk files of store installs.

After an update the install equals a fresh one, and nothing of the player's is lost.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from mishaps import obey_modes, run_and_kill, use_small_disk
from programs import LEAN, Link, Program, noise, prose, snapshot, until, write_tree
from test_install import ODD

portable = pytest.mark.portable
ON_DISK = LEAN + '[[rule]]\nmatch = "**"\non_disk = true\n'
LAUNCH = '[launch]\ncommand = ["game.sh"]\n'
PLAYABLE = ON_DISK + LAUNCH
BIG = noise(5_000_000, 1)
BIG_CHANGED = BIG[:2_000_000] + noise(50_000, 2) + BIG[2_050_000:]


def game(version):
    """Prints its version and its data, and again after each line of input."""
    return Program(f"#!/bin/sh\nwhile echo {version} $(cat data) && read -r _; do :; done\n".encode())


@pytest.fixture(params=["plain", "store"])
def how(request):
    """The arguments of `install`. With ON_DISK, a store install has every file as a real one too."""
    return ["--plain"] if request.param == "plain" else []


def update(world, **options):
    return world.sprout("update", world.game, **options).stderr


def play(world):
    playing = world.start("sprout", "play", world.game, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    return playing.communicate(timeout=60)[0].decode().strip()


def is_switching(world):
    return json.loads((world.game / ".sprout/state.json").read_text())["switching"] is not None


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


@portable
def test_a_plain_install_is_the_build_and_has_no_second_copy(world):
    build = world.publish("1", ODD | {"big": BIG}, LEAN + '[[rule]]\nmatch = "big"\npriority = "on-demand"\n')
    assert "of disk space" in world.install("--plain").stderr
    assert snapshot(world.game) == snapshot(build)
    assert size_of(world.game / ".sprout") < 1_000_000
    assert world.status()["complete"]
    assert world.cat("zeros") == ODD["zeros"]


CHANGES = {
    "case only": ({"Data/Tex.png": b"x", "readme": b"r"}, {"data/tex.png": b"x", "README": b"r"}),
    "file and folder": ({"a": b"file"}, {"a/b/c": b"deep", "a/empty": None}),
    "link and file": ({"t": b"target", "a": Link("t")}, {"t": b"target", "a": b"own"}),
    "link and folder": ({"t/x": b"target", "a": Link("t")}, {"t/x": b"target", "a/x": b"own"}),
    "link target": ({"t": b"1", "u": b"2", "a": Link("t")}, {"t": b"1", "u": b"2", "a": Link("u")}),
    "shrink": ({"big": BIG, "a": b"longer", "b": b"x"}, {"big": BIG[:4_500_000], "a": b"long", "b": b""}),
    "mode only": ({"a": b"same"}, {"a": Program(b"same")}),
    "swapped names": ({"a": noise(200_000, 1), "b": noise(90_000, 2)}, {"b": noise(200_000, 1), "a": noise(90_000, 2)}),
}


@portable
@pytest.mark.parametrize("change", CHANGES)
def test_an_update_and_a_rollback_equal_fresh_installs(world, how, change):
    old = world.publish("1", CHANGES[change][0], ON_DISK)
    world.install(*how)
    new = world.publish("2", CHANGES[change][1], ON_DISK)
    world.origin.take_bytes()
    assert "Your own" not in update(world)
    assert snapshot(world.game) == snapshot(new)
    assert world.origin.take_bytes() < 70_000
    assert "Your own" not in world.sprout("rollback", world.game).stderr
    assert snapshot(world.game) == snapshot(old)


@portable
def test_only_changed_files_are_touched(world, how):
    world.publish("1", {"same": b"same", "changes": b"1"}, ON_DISK)
    world.install(*how)
    before = (world.game / "same").stat()
    world.publish("2", {"same": b"same", "changes": b"2"}, ON_DISK)
    update(world)
    after = (world.game / "same").stat()
    assert (after.st_ino, after.st_ctime_ns) == (before.st_ino, before.st_ctime_ns)


def test_an_up_to_date_install_costs_one_request_and_no_look_at_its_files(world):
    world.publish("1", {"a": b"1"})
    world.install("--plain")
    (world.game / "a").unlink()
    world.origin.take_bytes()
    assert b"up to date" in world.sprout("update", world.game, "--all").stdout
    assert len(world.origin.log) == 1
    assert not (world.game / "a").exists()


def test_nothing_is_written_through_the_players_links(world, how):
    world.publish("1", {"file": b"1", "big": BIG, "folder/x": b"1", "gone/y": b"1"}, ON_DISK)
    world.install(*how)
    outside = world.root / "outside"
    outside.mkdir()
    for name in ["file", "big", "folder", "gone"]:
        (world.game / name).rename(outside / name)
        (world.game / name).symlink_to(outside / name)
    (world.game / "new").symlink_to(outside / "new")
    before = snapshot(outside)
    new = world.publish("2", {"file": b"2", "big": BIG_CHANGED, "folder/x": b"2", "new": b"2"}, ON_DISK)
    update(world)
    assert snapshot(outside) == before
    found = snapshot(world.game)
    for name in ["file.yours", "big.yours", "folder.yours", "new.yours", "gone"]:
        assert found.pop(name)[1] == str(outside / name.removesuffix(".yours"))
    assert found == snapshot(new)


@portable
def test_edited_deleted_and_write_protected_files_are_put_right(world, how):
    names = ["edited", "deleted", "protected"]
    still = {f"still {name}": prose(9000, name) for name in names}
    world.publish("1", {name: prose(200_000, name) for name in names} | still | {"big": BIG}, ON_DISK)
    obey_modes(world)
    world.install(*how)
    for prefix in ["", "still "]:
        with open(world.game / f"{prefix}edited", "r+b") as file:
            file.write(b"cheat")
        (world.game / f"{prefix}deleted").unlink()
        (world.game / f"{prefix}protected").chmod(0o444)
    with open(world.game / "big", "r+b") as file:
        file.write(b"cheat")
    (world.game / "big").chmod(0o444)
    tree = {name: b"v2" + prose(200_000, name) for name in names} | still | {"big": BIG_CHANGED}
    new = world.publish("2", tree, ON_DISK)
    world.origin.take_bytes()
    assert "still edited had been changed" in update(world)
    assert snapshot(world.game) == snapshot(new)
    assert world.origin.take_bytes() < 450_000


def test_damage_that_leaves_the_stamp_is_never_built_upon(world):
    world.publish("1", {"a": prose(300_000, 1)})
    world.install("--plain")
    before = (path := world.game / "a").stat()
    path.write_bytes(prose(300_000, 2))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    new = world.publish("2", {"a": b"v2" + prose(300_000, 1)})
    update(world)
    assert snapshot(world.game) == snapshot(new)


def test_folder_modes_never_stop_an_update(world, how):
    def publish(version, tree):
        build = write_tree(world.root / version, tree | {"sprout.toml": ON_DISK})
        for folder in build.glob("*/"):
            folder.chmod(0o555 if folder.is_dir() else 0o644)
        world.ops("publish", build, "--repo", world.repo, "--version", version, "--key", world.key)
        return build

    obey_modes(world)
    old = publish("1", {"a/x": b"1", "b/y": b"1", "c/d/z": b"1"})
    world.install(*how)
    assert snapshot(world.game) == snapshot(old)
    (world.game / "c").chmod(0)
    new = publish("2", {"a/x": b"2", "a/new": b"2", "c/d/z": b"2"})
    update(world)
    assert snapshot(world.game) == snapshot(new)


@portable
def test_the_players_files_stay_or_are_kept_under_another_name(world, how):
    write_tree(world.game, {"notes.txt": b"there before"})
    world.publish("1", {"old/x": b"1", "turns/x": b"1", "dropped": b"1"}, ON_DISK)
    world.install(*how)
    stay = {"saves/1": b"save", "old/mod": b"mod", "wanted.yours": b"earlier"}
    write_tree(world.game, stay | {"wanted": b"mine", "folder": b"mine too", "turns/mod": b"mod", "dropped": b"edit"})
    tree = {"wanted": b"2", "folder/x": b"2", "turns": b"2"}
    world.publish("2", tree, ON_DISK)
    told = update(world)
    assert "Your own wanted was in the way, and is kept as wanted.yours-2" in told
    assert "Your own dropped is a changed copy of a file that the game no longer has" in told
    moved = {"wanted.yours-2": b"mine", "folder.yours": b"mine too"}
    moved |= {"turns.yours/mod": b"mod", "dropped.yours": b"edit"}
    expected = write_tree(world.root / "expected", tree | stay | moved | {"notes.txt": b"there before"})
    assert snapshot(world.game) == snapshot(expected)


@portable
def test_a_copy_of_the_game_is_adopted(world):
    tree = {"same": noise(900_000, 1), "shifted": noise(2_000_000, 2), "missing": b"m"}
    build = world.publish("1", tree)
    write_tree(world.game, {"same": tree["same"], "shifted": (theirs := b"older header" + tree["shifted"])})
    assert "kept as shifted.yours" in world.install("--plain").stderr
    assert world.origin.take_bytes() < 150_000
    found = snapshot(world.game)
    assert found.pop("shifted.yours")[1] == theirs
    assert found == snapshot(build)


@portable
def test_tags_add_and_remove_files(world):
    rules = "".join(f'[[rule]]\nmatch = "{name}"\ntags = ["lang:{name}"]\n' for name in ["de", "fr"])
    world.publish("1", {"de": b"de", "fr": b"fr", "base": b"b"}, LEAN + rules)
    world.install("--plain", "--tag", "lang:de")
    assert set(snapshot(world.game)) == {"base", "de"}
    world.sprout("config", world.game, "tags", "lang:fr")
    assert not world.status()["complete"]
    update(world)
    assert set(snapshot(world.game)) == {"base", "fr"}
    assert world.status()["complete"]


def test_a_plain_update_downloads_what_a_store_update_does(world):
    def tree(version):
        text = {f"t/{i}": prose(30_000, i) + (version if i % 3 else b"") for i in range(30)}
        return text | {"big": version + BIG, f"moved{version.decode()}": noise(300_000, 3)}

    world.publish("1", tree(b"1"))
    world.install("--plain")
    world.install("--all", folder=world.root / "store")
    world.publish("2", tree(b"2"))
    traffic = []
    for folder in [world.game, world.root / "store"]:
        world.origin.take_bytes()
        world.sprout("update", folder, "--all")
        traffic.append((len(world.origin.log), world.origin.take_bytes()))
    assert traffic[0] == traffic[1]
    assert traffic[0][1] < 20_000


def test_a_large_file_is_patched_in_place_with_little_room(world):
    disk = use_small_disk(world, "7m")
    world.publish("1", {"big": BIG})
    world.install("--plain")
    before = (disk / "game/big").stat().st_ino
    world.publish("2", {"big": BIG_CHANGED})
    update(world)
    assert (disk / "game/big").read_bytes() == BIG_CHANGED
    assert (disk / "game/big").stat().st_ino == before


@portable
def test_a_hard_linked_backup_keeps_its_bytes(world, how):
    world.publish("1", {"big": BIG}, ON_DISK)
    world.install(*how)
    os.link(world.game / "big", world.root / "backup")
    world.publish("2", {"big": BIG_CHANGED}, ON_DISK)
    update(world)
    assert (world.game / "big").read_bytes() == BIG_CHANGED
    assert (world.root / "backup").read_bytes() == BIG


@pytest.mark.parametrize("when", ["before", "during"])
def test_too_little_disk_names_the_bytes_and_leaves_the_old_release(world, how, when):
    disk = use_small_disk(world, "12m")
    world.publish("1", {"game.sh": game(1), "data": b"one"}, PLAYABLE)
    world.install(*how)
    tree = {"game.sh": game(2), "data": b"two", "more": noise(3_000_000, 1)}
    new = world.publish("2", tree, PLAYABLE)

    def fill():
        (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - 500_000))

    if when == "before":
        fill()
    world.origin.tamper = lambda sent: len(sent.body) > 500_000 and not (disk / "filler").exists() and fill()
    errors = update(world, ok=False).splitlines()[-1]
    assert " MB" in errors and "free" in errors
    world.origin.tamper = lambda sent: None
    assert play(world) == "1 one"
    (disk / "filler").unlink()
    update(world)
    assert snapshot(disk / "game") == snapshot(new)


@portable
def test_two_launchers_download_once(world, how):
    world.publish("1", {"a": b"1"}, ON_DISK)
    world.install(*how)
    new = world.publish("2", {"a": noise(1_000_000, 1)}, ON_DISK)
    world.origin.take_bytes()
    world.origin.rate = 2_000_000
    launchers = [world.start("sprout", "update", world.game) for _ in range(2)]
    assert [launcher.wait(60) for launcher in launchers] == [0, 0]
    assert snapshot(world.game) == snapshot(new)
    assert world.origin.take_bytes() < 1_100_000


def test_an_interrupted_download_resumes(world):
    build = world.publish("1", {"big": BIG})
    world.origin.rate = 5_000_000
    launcher = world.start("sprout", "install", world.origin.url, world.game, "--trust", f"{world.key}.pub", "--plain")
    until(lambda: size_of(world.game / ".sprout/staging") > 2_000_000)
    launcher.kill()
    world.kill_daemons()
    assert snapshot(world.game) == {}
    world.origin.take_bytes()
    world.install("--plain")
    assert snapshot(world.game) == snapshot(build)
    assert world.origin.take_bytes() < 3_300_000


def test_an_interrupted_download_into_a_new_folder_resumes_for_another_release(world):
    world.publish("1", {"data/a gone": b"1", "data/a turns": b"file", "data/deep/big": BIG})
    world.origin.rate = 5_000_000
    launcher = world.start("sprout", "install", world.origin.url, world.game, "--trust", f"{world.key}.pub", "--plain")
    until(lambda: size_of(world.game / ".sprout/staging") > 2_000_000)
    launcher.kill()
    world.kill_daemons()
    build = world.publish("2", {"data/a turns/inner": b"2", "data/deep/big": BIG})
    world.origin.take_bytes()
    world.install("--plain")
    assert snapshot(world.game) == snapshot(build)
    assert world.origin.take_bytes() < 3_300_000


def test_a_new_folder_that_the_player_makes_meanwhile_keeps_their_files(world):
    world.publish("1", {"game.sh": game(1), "data": b"one"}, PLAYABLE)
    world.install("--plain")
    playing = world.start("sprout", "play", world.game, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    assert playing.stdout.readline() == b"1 one\n"
    added = {"maps/both": b"new", "maps/deep/er": b"new", "maps/only": b"new"}
    build = world.publish("2", {"game.sh": game(2), "data": b"two"} | added, PLAYABLE)
    updating = world.start("sprout", "update", world.game, stderr=subprocess.PIPE)
    assert any(b"The game is running" in line for line in updating.stderr)
    write_tree(world.game, {"maps/both": b"mine", "maps/saved": b"mine"})
    playing.communicate(b"\n")
    assert updating.wait(30) == 0
    write_tree(build, {"maps/both.yours": b"mine", "maps/saved": b"mine"})
    assert snapshot(world.game) == snapshot(build)


def test_a_switch_that_is_killed_at_any_step_finishes_offline_before_play(world, how):
    one = {"game.sh": game(1), "data": b"one", "big": BIG, "turns": b"file", "Case": b"c", "link": Link("data")}
    two = {"game.sh": game(2), "data": b"two", "big": BIG_CHANGED, "turns/x": b"x", "case": b"c", "link": Link("big")}
    builds = {"1 one": snapshot(world.publish("1", one, PLAYABLE))}
    world.install(*how)
    world.copy_install("installed")
    builds["2 two"] = snapshot(world.publish("2", two, PLAYABLE))
    caught_switching = 0
    for calls in ["rename", "renameat2", "unlink", "ftruncate", "symlink"]:
        for count in range(1, 100):
            world.remove_install()
            shutil.copytree(world.root / "installed", world.game, symlinks=True)
            if not run_and_kill(world, calls, count, "update", world.game):
                break
            if not is_switching(world):
                assert snapshot(world.game) in builds.values()
                continue
            caught_switching += 1
            world.origin.tamper = lambda sent: sent.replace(404)
            assert play(world) == "2 two"
            assert snapshot(world.game) == builds["2 two"]
            world.origin.tamper = lambda sent: None
            world.kill_daemons()
    assert caught_switching >= 8


@pytest.fixture
def half_switched(world):
    """The build that the install was killed on its way to."""
    world.publish("1", {"a": b"1", "same": b"s"})
    world.install("--plain")
    new = world.publish("2", {f"new{i}": bytes([i]) for i in range(12)} | {"same": b"s"})
    assert run_and_kill(world, "renameat2", 8, "update", world.game)
    assert is_switching(world)
    return new


def test_update_finishes_a_killed_switch_with_no_network(world, half_switched):
    assert "middle of an update" in world.sprout("cat", world.game, "same", ok=False).stderr
    world.origin.stop()
    update(world)
    assert snapshot(world.game) == snapshot(half_switched)


@pytest.mark.parametrize("lost", ["placed", "journal", "staging"])
def test_a_switch_outlasts_the_loss_of_its_own_files(world, half_switched, lost):
    (world.game / ".sprout" / lost).rename(world.root / lost)
    update(world)
    assert snapshot(world.game) == snapshot(half_switched)


def test_uninstall_in_the_middle_of_a_switch_leaves_no_game_file(world, half_switched):
    world.sprout("uninstall", world.game, "--yes")
    assert snapshot(world.game) == {}


def test_the_switch_waits_for_a_running_game(world, how):
    world.publish("1", {"game.sh": game(1), "data": b"one"}, PLAYABLE)
    world.install(*how)
    playing = world.start("sprout", "play", world.game, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    assert playing.stdout.readline() == b"1 one\n"
    world.publish("2", {"game.sh": game(2), "data": b"two"}, PLAYABLE)
    updating = world.start("sprout", "update", world.game, stderr=subprocess.PIPE)
    assert any(b"The game is running" in line for line in updating.stderr)
    world.origin.stop()
    assert play(world) == "1 one"
    assert playing.communicate(b"\n")[0] == b"1 one\n"
    assert updating.wait(30) == 0
    assert play(world) == "2 two"


def test_the_switch_waits_for_a_program_that_was_started_directly(world):
    program = Path(shutil.which("cat")).read_bytes()
    world.publish("1", {"cat": Program(program)})
    world.install("--plain")
    running = subprocess.Popen([world.game / "cat"], stdin=subprocess.PIPE)
    world.started.append(running)
    new = world.publish("2", {"cat": Program(program + b"2")})
    updating = world.start("sprout", "update", world.game, stderr=subprocess.PIPE)
    assert any(b"The game is running" in line for line in updating.stderr)
    running.communicate()
    assert updating.wait(30) == 0
    assert snapshot(world.game) == snapshot(new)


def streamed(version, **more):
    return {"game.sh": game(version), "data": f"data{version}", "level": noise(500_000, version), **more}


STREAMED = LEAN + LAUNCH + '[[rule]]\nmatch = "data"\non_disk = true\n'


def test_a_store_install_places_only_what_is_on_disk_and_what_leads_there(world):
    more = {"lib/x/a.so.1": b"lib", "lib/x/a": Link("a.so.1"), "lib64": Link("lib")}
    more |= {"lib/text": b"t", "l": Link("level")}
    world.publish("1", streamed(1, **more), STREAMED)
    world.install()
    assert set(snapshot(world.game)) == {"game.sh", "data", "lib", "lib/x", "lib/x/a.so.1", "lib/x/a", "lib64"}
    world.origin.stop()
    (world.game / "game.sh").unlink()
    assert play(world) == "1 data1"


def test_a_store_install_whose_real_files_stay_switches_under_a_running_game(world):
    world.publish("1", streamed(1), STREAMED)
    world.install()
    playing = world.start("sprout", "play", world.game, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert playing.stdout.readline() == b"1 data1\n"
    world.publish("2", streamed(1, level=b"new"), STREAMED)
    update(world)
    assert world.status()["version"] == "2"
    assert playing.poll() is None


def test_real_files_follow_the_fall_back_to_the_last_complete_release(world):
    world.publish("1", streamed(1), STREAMED)
    world.install("--all")
    world.publish("2", streamed(2), STREAMED)
    update(world)
    world.origin.stop()
    assert play(world) == "1 data1"
    world.origin.start()
    assert play(world) == "2 data2"


@portable
def test_repair_mends_a_large_file_in_place_and_uninstall_keeps_what_is_the_players(world):
    build = world.publish("1", {"d/big": BIG, "e/f": b"f", "edited": b"e"})
    world.install("--plain")
    before = (big := world.game / "d/big").stat()
    big.write_bytes(BIG_CHANGED)
    os.utime(big, ns=(before.st_atime_ns, before.st_mtime_ns))
    world.origin.take_bytes()
    world.sprout("repair", world.game)
    assert snapshot(world.game) == snapshot(build)
    assert big.stat().st_ino == before.st_ino
    assert world.origin.take_bytes() < 300_000
    write_tree(world.game, {"d/save": b"save", "edited": b"mine"})
    world.sprout("uninstall", world.game, "--yes")
    assert set(snapshot(world.game)) == {"d", "d/save", "edited"}
