"""keygen, publish and promote, as ops type them."""

import json
import subprocess

from programs import noise, write_tree


def live(world):
    return json.loads((world.repo / "channels/live").read_text().splitlines()[2])


def publish_arguments(world, build, version):
    return "publish", build, "--repo", world.repo, "--version", version, "--key", world.key


def test_keygen_never_replaces_a_key(world):
    before = world.key.read_bytes()
    assert "already exists" in world.ops("keygen", world.key, ok=False).stderr
    assert world.key.read_bytes() == before


def test_a_release_is_announced_promoted_and_rolled_back(world):
    world.publish("1", {"a": "one"})
    world.publish("2", {"a": "two"}, "", "--no-channel")
    assert live(world)["sequence"] == 1
    world.promote("2", "--at", "2100-01-01T02:00+02:00")
    assert (live(world)["release"]["version"], live(world)["upcoming"]["live_at"]) == ("1", 4102444800)
    world.promote("2")
    assert (live(world)["release"]["version"], live(world)["upcoming"]) == ("2", None)
    world.promote("1", "--required")
    assert (live(world)["release"]["version"], live(world)["required_sequence"]) == ("1", 4)


def test_an_announcement_cannot_be_required(world):
    world.publish("1", {"a": "one"})
    world.publish("2", {"a": "two"}, "", "--no-channel")
    for announce in (["--announce"], ["--at", "2100-01-01T00:00Z"]):
        result = world.ops("promote", "2", "--repo", world.repo, "--key", world.key, "--required", *announce, ok=False)
        assert "--required" in result.stderr
    assert (live(world)["sequence"], live(world)["required_sequence"]) == (1, 0)


def test_an_empty_time_promotes_nothing(world):
    world.publish("1", {"a": "one"})
    world.publish("2", {"a": "two"}, "", "--no-channel")
    world.ops("promote", "2", "--repo", world.repo, "--key", world.key, "--at", "", ok=False)
    assert live(world)["sequence"] == 1


def test_json_lists_the_whole_boot_set(world):
    build = write_tree(world.root / "build", {f"{i}.dat": noise(1000, i) for i in range(30)})
    boot_set = json.loads(world.ops(*publish_arguments(world, build, "1"), "--json").stdout)["boot_set"]
    assert len(boot_set["files"]) == 30
    assert boot_set["bytes"] == boot_set["overhead"] + 30_000


def test_racing_publishers_all_finish(world):
    builds = [write_tree(world.root / f"build{i}", {"same": noise(90_000, 9), "own": str(i)}) for i in range(6)]
    racers = [
        world.start("sprout-ops", *publish_arguments(world, build, i), stdout=subprocess.DEVNULL)
        for i, build in enumerate(builds)
    ]
    assert [racer.wait(120) for racer in racers] == [0] * 6
    assert live(world)["sequence"] == 6
    world.install()
    assert world.cat("own").decode() == live(world)["release"]["version"]
