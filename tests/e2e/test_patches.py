"""Which patches a publish makes, and what `diff` says they cost."""

import json

from programs import LEAN, noise, prose

ART = noise(400_000, 1)
OLD = {"art.bin": ART, "same.txt": prose(50_000, 2), "moves.bin": noise(90_000, 3), "goes.bin": noise(5000, 4)}
NEW = {
    "art.bin": ART[:200_000] + noise(3000, 5) + ART[200_000:],
    "same.txt": OLD["same.txt"],
    "moved.bin": OLD["moves.bin"],
    "new.bin": noise(150_000, 6),
}


def rule(match, priority):
    return f'[[rule]]\nmatch = "{match}"\npriority = "{priority}"\n'


def test_diff_names_the_files_costliest_first(world):
    world.publish("1", OLD)
    world.publish("2", NEW)
    found = world.diff(1, 2)
    assert [(file["path"], file["change"]) for file in found["files"]] == [
        ("new.bin", "added"),
        ("art.bin", "changed"),
        ("moved.bin", "moved"),
        ("goes.bin", "removed"),
    ]
    assert sum(file["bytes"] for file in found["files"]) + found["overhead"] == found["complete"] < 160_000
    assert "moved.bin (from moves.bin)" in world.ops("diff", 1, 2, "--repo", world.repo).stdout.decode()


def test_diff_foretells_each_step_of_an_update(world):
    config = LEAN + rule("art.bin", "boot") + rule("extra.bin", "on-demand")
    world.publish("1", OLD, config)
    world.install("--all")
    world.publish("2", {**NEW, "extra.bin": noise(70_000, 7)}, config)
    told = world.diff(1, 2)
    world.origin.take_bytes()
    downloaded = 0
    for total, options in (("playable", []), ("complete", ["--fill"]), ("everything", ["--all"])):
        world.sprout("update", world.game, *options)
        downloaded += sum(exchange.sent for exchange in world.origin.log if "/channels/" not in exchange.path)
        world.origin.take_bytes()
        assert abs(downloaded - told[total]) < 500
    assert told["playable"] < 10_000
    assert world.cat("art.bin") == NEW["art.bin"]


def test_diff_counts_whole_chunks_where_there_is_no_patch(world):
    world.publish("1", {"art.bin": OLD["art.bin"]})
    world.publish("2", {"art.bin": NEW["art.bin"]})
    assert world.diff(1, 2)["complete"] < 10_000 < world.diff(2, 1)["complete"]
    assert "No patch leads from 2 to 1" in world.ops("diff", 2, 1, "--repo", world.repo).stdout.decode()
    assert "9" in world.ops("diff", 1, 9, "--repo", world.repo, ok=False).stderr


def test_patches_come_from_the_latest_releases_and_the_live_one(world):
    config = LEAN + "delta_releases = 1\n"
    world.publish("1", {"a": "1"}, config)
    for version in "234":
        world.publish(version, {"a": version}, config, "--no-channel")
    assert [world.diff(old, 4)["patch"] for old in "123"] == [True, False, True]


def test_a_repack_keeps_its_patches_and_patches_its_own_index(world):
    world.publish("1", OLD)
    build = world.publish("2", NEW)
    (build / "sprout.toml").write_text('name = "Game"\n')
    done = world.ops("publish", build, "--repo", world.repo, "--version", 2, "--key", world.key, "--json")
    assert [patch["from"] for patch in json.loads(done.stdout)["patches"]] == ["2", "1"]


def test_a_damaged_earlier_release_costs_only_its_patch(world):
    world.publish("1", {"art.bin": ART})
    pack = max((world.repo / "packs").iterdir(), key=lambda path: path.stat().st_size)
    pack.chmod(0o644)
    pack.write_bytes(bytes(pack.stat().st_size))
    world.publish("2", {"art.bin": noise(1000, 8)})
    assert not world.diff(1, 2)["patch"]
