"""The two commands that a studio uses around publish."""

import json
import subprocess

import pytest
from programs import Program, noise, write_tree


def test_a_game_installs_from_serve_and_each_request_is_logged(world):
    data = noise(300_000, 1)
    world.publish("1", {"data.bin": data})
    log = world.root / "requests.log"
    line = ["--rate", "20MB/s", "--latency", "1ms"]
    server = world.start("sprout-ops", "serve", world.repo, "--port", 0, *line, "--log", log, stdout=subprocess.PIPE)
    url = server.stdout.readline().decode().strip()
    assert url.startswith("http://127.0.0.1:")
    world.sprout("install", url, world.game, "--trust", f"{world.key}.pub", "--all")
    server.terminate()
    assert server.wait(10) == 0
    assert world.cat("data.bin") == data
    requests = [json.loads(entry) for entry in log.read_text().splitlines()]
    assert sum(request["bytes"] for request in requests if request["path"].startswith("/packs/")) >= len(data)


@pytest.mark.parametrize(
    "options, cause",
    [
        (["--port", 70000], "--port must be"),
        (["--port", 0, "--rate", "fast"], "100KB/s"),
        (["--port", 0, "--rate", "0"], "would send nothing"),
        (["--port", 0, "--latency", "80"], "80ms"),
    ],
)
def test_serve_names_a_bad_option(world, options, cause):
    assert cause in world.ops("serve", world.root, *options, ok=False).stderr


def test_what_init_proposes_publishes_without_a_warning_and_is_never_overwritten(world):
    music = subprocess.check_output(["sox", "-R", "-n", "-t", "ogg", "-", "synth", "5", "pinknoise"])
    tree = {"start game": Program(b"#!/bin/sh\n"), 'it\'s "loud"/music/a.ogg': music, "po/de.po": "Hallo"}
    build = write_tree(world.root / "build", tree)
    world.ops("init", build)
    world.ops("publish", build, "--repo", world.repo, "--version", "1", "--key", world.key, "--strict")
    config = build / "sprout.toml"
    assert 'command = ["start game"]' in config.read_text()
    config.write_text("# mine")
    assert "exists already" in world.ops("init", build, ok=False).stderr
    assert config.read_text() == "# mine"
