"""A level that traces know comes in one go, for a linked game and on the mount."""

import json
import time

import pytest
from programs import LEAN, noise, until, write_tree
from reader import play, publish_reader, report

# So that background fill fetches none of it, and all that comes ahead is predicted.
ON_DEMAND = '[[rule]]\nmatch = "levels/**"\npriority = "on-demand"\n'
LEVELS = {name: {f"levels/{i}/{name}": noise(8_000, f"{name}{i}") for i in range(30)} for name in ("desert", "forest")}
FILES = {"menu": b"menu", **LEVELS["desert"], **LEVELS["forest"]}
FOREST = LEVELS["forest"]


def traces(world):
    options = []
    for name, paths in {"first": ["menu"], **LEVELS}.items():
        sizes = {path: len(FILES[path]) for path in paths}
        reads = [{"ms": 0, "read": path, "offset": 0, "length": size, "size": size} for path, size in sizes.items()]
        trace = world.root / f"{name}.trace"
        trace.write_text("".join(json.dumps(line) + "\n" for line in [{"sprout_trace": 1, "started": 0}, *reads]))
        options += ["--trace", trace]
    return options


def was_sent(world, content):
    return any(content in exchange.body for exchange in list(world.origin.log))


@pytest.mark.portable
@pytest.mark.parametrize("setting", [("fill", "predicted"), ("fill", "off")])
def test_a_linked_game_does_not_pay_a_request_for_each_file(world, platform, setting):
    publish_reader(world, platform, FILES, ON_DEMAND, "1", *traces(world))
    world.install()
    world.sprout("config", world.game, *setting)
    world.origin.take_bytes()
    world.origin.tamper = lambda exchange: time.sleep(0.02)  # so that the game does not outrun the prediction
    assert play(world, "read", *FOREST)[1:] == [report(path, content) for path, content in FOREST.items()]
    requests = sum(any(content in exchange.body for content in FOREST.values()) for exchange in world.origin.log)
    assert requests == len(FOREST) if setting[1] == "off" else requests < len(FOREST) // 2
    assert not any(was_sent(world, content) for content in LEVELS["desert"].values())


@pytest.mark.only("linux")
def test_the_first_file_on_the_mount_brings_its_level_but_cat_does_not(world):
    world.publish("1", FILES, LEAN + ON_DEMAND, *traces(world))
    world.install()
    assert world.cat("levels/0/desert") == FILES["levels/0/desert"]
    assert (world.mount() / "levels/0/forest").read_bytes() == FOREST["levels/0/forest"]
    until(lambda: all(was_sent(world, content) for content in FOREST.values()))
    assert not was_sent(world, FILES["levels/1/desert"])


def test_a_first_trace_that_reads_nothing_gets_a_warning(world):
    (trace := world.root / "empty.trace").write_text('{"sprout_trace": 1, "started": 0}\n')
    publish = ["publish", write_tree(world.root / "build", FILES), "--repo", world.repo, "--key", world.key]
    assert "reads none of this build's files" in world.ops(*publish, "--version=1", "--trace", trace).stderr
