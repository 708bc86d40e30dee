"""`sprout-ops simulate`, on traces that a game really recorded, and against what the client really does."""

import json

import pytest
from programs import LEAN, Program, noise, noisy_png, write_tree

GAME = Program(b'#!/bin/sh\ncd "$(dirname "$0")" && cat $(cat start-up.list) >/dev/null\n')
LAUNCH = '[launch]\ncommand = ["game"]\nmount = true\n'
STAND_INS = '[[rule]]\nmatch = "*.png"\nstand_in = "smaller-image"\n'
pytestmark = pytest.mark.only("linux")


def game_reading(files):
    return {"game": GAME, "start-up.list": " ".join(files), **files}


def record(world, tree, name):
    build = write_tree(world.root / name, {**tree, "sprout.toml": LAUNCH})
    world.sprout("play", build, "--record", world.root / f"{name}.trace")
    return world.root / f"{name}.trace"


def simulate(world, version, trace, *options, **how):
    return world.ops("simulate", version, "--repo", world.repo, "--trace", trace, "--rate", "100KB/s", *options, **how)


def test_a_large_file_with_no_stand_in_at_start_up_fails_the_gate(world):
    files = {"menu.bin": noise(200_000, 1), "hero.png": noisy_png(512, 0)}
    config = 'boot_budget = "7MB"\n' + LAUNCH + STAND_INS
    first = record(world, game_reading(files), "first")
    world.publish("1", game_reading(files), config, "--trace", first)
    passed = simulate(world, "1", first, "--max-wait", "5s").stdout
    assert b"Passed" in passed and b"if the player stays" in passed

    tree = game_reading({**files, "intro.bin": noise(20_000_000, 2)})
    world.publish("2", tree, config, "--trace", first, "--no-channel", "--effort", "fast")
    second = record(world, tree, "second")
    for how in ([], ["--from", "1"]):
        failed = simulate(world, "2", second, "--max-wait", "5s", "--json", *how, ok=False)
        result = json.loads(failed.stdout)
        assert failed.returncode == 1 and "--max-wait is 5 s" in failed.stderr and result["passed"] is False
        assert 200 < result["traces"][0]["wait"] < 230
        assert (result["blame"][0]["path"], result["blame"][0]["cause"]) == ("intro.bin", "no-stand-in")
    # The older trace cannot know of the file.
    assert b"in no trace:\n     20.0 MB  intro.bin" in simulate(world, "2", first, "--from", "1").stdout


def test_it_downloads_and_waits_for_what_the_client_does(world):
    art = {"hero.png": noisy_png(512, 0), "level.bin": noise(300_000, 1), "rules.bin": noise(200_000, 2)}
    config = LEAN + LAUNCH + STAND_INS + '[[rule]]\nmatch = "rules.bin"\npriority = "boot"\n'
    config = config.replace("6MB", "6.25MB")
    trace = record(world, game_reading(art), "build")

    def predicted(version, *how):
        result = json.loads(simulate(world, version, trace, "--json", "--fill", "off", *how).stdout)
        first_play = result["first_play"]
        assert first_play["requests"] == len(world.origin.log)
        assert first_play["bytes"] - 300 * first_play["requests"] == pytest.approx(world.origin.take_bytes(), abs=1000)
        return result["traces"][0]

    world.publish("1", game_reading(art), config)
    world.install()
    play = predicted("1")
    assert [shown["path"] for shown in play["stand_ins"]] == ["hero.png"]
    assert {wait["path"] for wait in play["waits"]} == {"level.bin"}

    world.sprout("config", world.game, "fill", "off")
    world.origin.rate = 1_000_000
    world.sprout("play", world.game, "--record", world.root / "real.trace")
    lines = map(json.loads, (world.root / "real.trace").read_text().splitlines())
    assert "level.bin" in {line["for"] for line in lines if "waited" in line}

    world.origin.rate = None
    world.sprout("update", world.game, "--all")
    world.publish("2", game_reading({**art, "rules.bin": art["rules.bin"].replace(b"a", b"b")}), config)
    world.origin.take_bytes()
    world.sprout("update", world.game)
    assert predicted("2", "--from", "1")["waits"] == []


def test_it_works_on_a_bucket(world, bucket):
    tree = game_reading({"level.bin": noise(300_000, 1)})
    trace = record(world, tree, "build")
    world.repo = f"s3://{bucket}/game"
    world.publish("1", game_reading({}))
    world.publish("2", tree)
    result = simulate(world, "2", trace, "--from", "1", "--html", world.root / "report.html")
    assert b"level.bin (300.0 KB)" in result.stdout and "level.bin" in (world.root / "report.html").read_text()


def test_several_traces_and_wrong_options(world):
    trace = record(world, game_reading({"a": "a"}), "build")
    world.publish("1", game_reading({"a": "a"}))
    options = ["simulate", "1", "--repo", world.repo, "--rate", "1MB/s"]
    result = json.loads(world.ops(*options, "--json", "--trace", trace, trace, trace, "--trace", trace).stdout)
    assert len(result["traces"]) == 4 and result["passed"] is None

    assert "name a --trace" in world.ops(*options, ok=False).stderr
    assert "like 100KB/s" in world.ops(*options[:-1], "100", "--trace", trace, ok=False).stderr
    assert "like 80ms" in simulate(world, "1", trace, "--max-wait", "5", ok=False).stderr
    assert "is empty" in simulate(world, "1", trace, "--max-wait", "", ok=False).stderr
    assert "earlier version" in simulate(world, "1", trace, "--from", "1", ok=False).stderr
    assert "not a UTF-8 trace" in simulate(world, "1", world.root / "build/a", ok=False).stderr
    before = trace.read_bytes()
    assert "not a web page" in simulate(world, "1", trace, "--html", trace, ok=False).stderr
    assert trace.read_bytes() == before
