"""Releases that are downloaded ahead while encrypted."""

import hashlib

import pytest
from operations import DAY, change, hand_over, iso, listed, served, set_server_clock, update
from programs import LEAN, noise, prose, snapshot, until, write_tree

SECRET = noise(600_000, 7)
BIG = prose(1_500_000, 1)
SMALL = {f"items/{i}.txt": prose(900, i) for i in range(200)}
V1 = {"big": BIG, "same": noise(400_000, 2), **SMALL}
V2 = V1 | {"big": BIG[:700_000] + SECRET[-3000:] + BIG[700_000:], "dragon-queen/lair": SECRET[:-3000]}
V2 |= {f"dragon-queen/{i}.txt": prose(900, 1000 + i) for i in range(200)}
RULES = LEAN + '[[rule]]\nmatch = "dragon-queen/**"\ntags = ["dragon-pack"]\n'


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def sealed_world(world, mode="--all"):
    """Returns the bytes that were in the open before."""
    world.publish("1", V1)
    world.install(mode)
    public = b"".join([*contents(world.repo).values(), *contents(world.game).values()])
    notes = write_tree(world.root, {"notes.txt": "Meet the dragon"}) / "notes.txt"
    world.publish("2", V2, RULES, "--sealed", "--notes", notes)
    world.origin.take_bytes()
    return public


def test_nothing_in_the_repo_or_the_install_gives_the_release_away(world):
    public = sealed_world(world)
    world.promote("2", "--at", iso(DAY))
    set_server_clock(world, 2 * DAY)
    assert update(world, "--ahead") == "1" and world.status()["upcoming"] == "2"
    before = contents(world.repo)
    visible = b"".join([*before.values(), *contents(world.game).values()]) + "".join(before).encode()
    assert "sealed" in change(world, "promote", "2", "--announce", "--notes", world.root / "notes.txt", ok=False).stderr

    world.promote("2")
    revealed = {name: data for name, data in contents(world.repo).items() if name not in before and "history" not in name}
    assert {name.split("/")[0] for name in revealed} == {"packs", "releases", "layouts", "notes"}
    # Pages, deltas and dictionaries are all in the packs, where compression alone would hide a plain name.
    samples = [data[at : at + 24] for name, data in revealed.items() if "packs" in name for at in range(0, len(data) - 24, 4001)]
    samples = [sample for sample in samples if sample not in public]
    assert len(samples) > 150
    samples += [b"dragon", SECRET[:24], SECRET[-24:], hashlib.sha256(V2["dragon-queen/0.txt"]).digest()]
    samples += [name.split("/")[1][:32].encode() for name in revealed if "packs" in name]
    samples += [served(world)["seal_keys"][0].encode(), served(world)["release"]["builds"][0]["release"].encode()]
    assert [sample for sample in samples if sample in visible] == []


@pytest.mark.portable
@pytest.mark.parametrize("mode", ["--all", "--plain"])
def test_at_go_live_next_to_nothing_is_downloaded(world, mode):
    sealed_world(world, mode)
    update(world, "--ahead")
    assert len(SECRET) < world.origin.take_bytes() < len(SECRET) + 200_000
    world.sprout("clean", world.game)
    elsewhere = world.root / "ci"
    world.ops("promote", "2", "--repo", world.repo, "--key", world.key, env={"HOME": str(elsewhere), "XDG_CACHE_HOME": str(elsewhere)})
    assert update(world, "--all") == "2"
    assert not [exchange.path for exchange in world.origin.log if exchange.is_pack]
    assert world.origin.take_bytes() < 6_000
    world.origin.stop()
    assert world.installed_files(mode) == snapshot(world.root / "build-2")
    assert b"Meet the dragon" in world.sprout("notes", world.game).stdout


def test_background_fill_downloads_it_and_a_first_day_fix_still_uses_it(world):
    sealed_world(world)
    world.mount()
    until(lambda: sum(exchange.sent for exchange in world.origin.log) > len(SECRET) and world.status()["queued"] == 0)
    world.sprout("stop", world.game)
    update(world, "--ahead")
    world.promote("2")
    world.publish("2.1", V2 | {"fix": "small"}, RULES)
    world.origin.take_bytes()
    assert update(world, "--all") == "2.1"
    assert world.origin.take_bytes() < 60_000


def test_a_fix_before_go_live_and_gc_leave_it_whole(world):
    sealed_world(world)
    world.publish("1.1", {name: data for name, data in V1.items() if name != "same"})
    assert update(world, "--all", "--ahead") == "1.1"
    world.ops("gc", "--repo", world.repo, "--keep", "0s")
    world.ops("verify", "--repo", world.repo)
    world.promote("2")
    world.origin.take_bytes()
    assert update(world, "--all") == "2"
    assert world.origin.take_bytes() < len(V1["same"]) + 60_000
    world.remove_install()
    world.install("--plain")
    assert snapshot(world.game) == snapshot(world.root / "build-2")


def test_a_player_downloads_ahead_only_the_tags_that_they_chose(world):
    rules = LEAN + 'optional_tags = ["hd"]\n[[rule]]\nmatch = "hd"\ntags = ["hd"]\n'
    world.publish("1", {"hd": noise(300_000, 1), "base": noise(300_000, 2)}, rules)
    other = world.root / "other"
    world.install("--all")
    world.install("--all", "--tag", "hd", folder=other)
    world.publish("2", {"hd": noise(300_000, 3), "base": noise(300_000, 4)}, rules, "--sealed")
    for folder, files in [(world.game, 1), (other, 2)]:
        world.origin.take_bytes()
        update(world, "--ahead", folder=folder)
        assert world.origin.take_bytes() // 300_000 == files
    world.promote("2")
    assert update(world, "--all", folder=other) == "2" and world.origin.take_bytes() < 6_000


def test_sealed_platforms_share_chunks_and_outlast_a_change_of_key(world):
    world.publish("1", {"a": "1"})
    world.install()
    for platform in ["windows", "linux", "linux"]:
        world.publish("2", {"lair": SECRET, "program": platform}, LEAN + "delta_releases = 0\n", "--sealed", "--platform", platform)
    assert [each["name"] for each in listed(world, "releases")] == ["2~linux~sealed", "2~windows~sealed", "1"]
    update(world, "--ahead")
    packs = set((world.repo / "packs").iterdir())
    key = hand_over(world, "ci.key")
    assert "--sealed-with" in change(world, "promote", "2", key=key, ok=False).stderr
    change(world, "promote", "2", "--sealed-with", world.key, key=key)
    assert sum(pack.stat().st_size for pack in set((world.repo / "packs").iterdir()) - packs) < len(SECRET) + 10_000
    world.origin.take_bytes()
    assert update(world, "--all") == "2~linux" and world.cat("lair") == SECRET
    assert world.origin.take_bytes() < 6_000
