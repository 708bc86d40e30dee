"""The samples of the docs, the C# binding under Mono, and the Godot sample, each as a game on a streamed install."""

import os
import re
import subprocess
import threading
from pathlib import Path

import pytest
from bench.manual import samples
from programs import BIN, LEAN, Program, needs_plain_build, noise, noisy_png, write_tree
from reader import install_without_fill, play

pytestmark = pytest.mark.only("linux")

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = (BIN / "libsprout.so.0").read_bytes()
RUN_ARGUMENTS = {"run": Program(b'#!/bin/sh\nexec "$@"\n')}
LAUNCH = LEAN + '[launch]\ncommand = ["run"]\n'


def install_guides_build(world, more=()):
    tree = {"data/rules.txt": "be kind", "art/hero.png": noisy_png(128, 1), "art/tree.png": noisy_png(128, 2)}
    tree |= {"levels/forest/map.bin": noise(200_000, 3), **RUN_ARGUMENTS, **dict(more)}
    world.publish("1", tree, LAUNCH + samples("sdk.md", "toml")[0])
    install_without_fill(world)


def compile_csharp(source):
    """Returns the files of the game."""
    program = source.with_suffix(".exe")
    binding = sorted((ROOT / "bindings/csharp").glob("*.cs"))
    subprocess.run(["mcs", "-warnaserror", f"-out:{program}", source, *binding], check=True)
    return {"game.exe": Program(program.read_bytes()), "libsprout.so": LIBRARY}


def test_the_samples_of_the_guides_do_what_they_say(world):
    install_guides_build(world)
    mod = write_tree(world.root / "mod", {"data/rules.txt": "be bold", "data/more.txt": "new"})
    expected = {
        "sdk-1": "The rules: be kind",
        "sdk-2": rf"(Level [1-7], \d+ bytes\n)+Level 0, {len(noisy_png(128, 1))} bytes",
        "sdk-3": r"(\d+%, and \d+ s to go\n)*The forest is open",
        "sdk-4": "more.txt: new\nrules.txt: be bold",
        "sdk-5": r"SDL read 200000 bytes of the map\nSDL read \d+ bytes of the hero",
        "sdk-6": "PhysicsFS read 64 bytes",
        "sdk-7": rf"Give the engine {re.escape(str(world.game))}/\.sprout/engine/\w+/files/levels/forest/map.bin",
    }
    assert len(expected) == sum("int main(" in code for code in samples("sdk.md", "c", "cpp"))
    for name, pattern in expected.items():
        world.sprout("top", world.game, "--evict", ".")
        output = "\n".join(play(world, BIN.parent / "tests/bin/docs" / name, mod))
        assert re.fullmatch(pattern, output), name


@needs_plain_build
def test_the_csharp_sample_does_what_it_says(world):
    (source,) = samples("sdk.md", "csharp")
    install_guides_build(world, compile_csharp(write_tree(world.root, {"sample.cs": source}) / "sample.cs"))
    assert play(world, "mono", "game.exe") == ["The rules: be kind", "The map has 200000 bytes"]


@needs_plain_build
def test_the_csharp_binding_under_mono(world):
    write_tree(world.root, {"checks.cs": (ROOT / "tests/csharp/Checks.cs").read_text(), "mod/data/hero": "mod"})
    sizes = {"é.bin": 300_000, "bundle": 50_000, "hero": 40_000, "stalled": 5000}
    tree = {f"data/{name}": noise(size, size) for name, size in sizes.items()}
    tree |= {"lod/hero": "blurred", "login": Program(b"#!/bin/sh\necho ticket ab\n"), **RUN_ARGUMENTS}
    rules = """
[login]
command = ["login"]
[[rule]]
match = "data/hero"
stand_in = { file = "lod/{stem}" }
[[rule]]
match = "data/bundle"
tags = ["dlc"]
"""
    build = world.publish("1", tree | compile_csharp(world.root / "checks.cs"), LAUNCH + rules)
    install_without_fill(world)
    over = threading.Event()
    world.origin.tamper = lambda exchange: exchange.body == tree["data/stalled"] and over.wait(60)
    try:
        assert play(world, "mono", "game.exe", build, world.root / "mod")[-1] == "ok a stream outlives its game"
    finally:
        over.set()


def test_godot_streams_in_a_pack(world):
    # Godot gets a network namespace with no interface up; it reaches sproutd by a Unix socket.
    offline = Program(b'#!/bin/sh\nexec unshare --map-current-user --net godot3-server "$@"\n')
    write_tree(world.root, {"godot": offline, "home": None})
    homes = dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"], str(world.root / "home"))
    env = {"GODOT": str(world.root / "godot"), "SPROUT_BIN": str(BIN), **homes}
    build = world.root / "build"
    made = subprocess.check_output([ROOT / "examples/godot/make_build.sh", build], env=os.environ | env, text=True)
    terrain = re.search(r"The terrain is (\w+)", made)[1]
    world.ops("publish", build, "--repo", world.repo, "--version", "1", "--key", world.key)
    world.game = world.root / "jeux d'été $HOME"
    world.install()
    world.origin.take_bytes()
    world.origin.rate = 1_000_000
    output = world.sprout("play", world.game, env=env).stdout.decode()
    assert f"In the forest, with terrain {terrain}" in output
    assert int(re.search(r"Drew (\d+) frames", output)[1]) > 1
    assert 500_000 < world.origin.take_bytes() < 520_000
