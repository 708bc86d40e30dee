"""Stand-ins as a game gets them from a mount, read by other people's decoders."""

import json
import re
import shutil
import struct
import subprocess
import sys

import pytest
from programs import write_tree
from scenes import Scene

pytestmark = pytest.mark.only("linux")


def tool(*words):
    return subprocess.run(list(map(str, words)), check=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout


def publish(world, tree, stand_in, version="1"):
    """Gives every file in art/ the stand-in. Returns the result and the messages."""
    rule = f"[[rule]]\nmatch = 'art'\nstand_in = {stand_in}\n[[rule]]\nmatch = '*.py'\nexclude = true\n"
    build = write_tree(world.root / "build", {**tree, "sprout.toml": "boot_budget = '6MB'\n" + rule})
    done = world.ops("publish", build, "--repo", world.repo, "--version", version, "--key", world.key, "--json")
    return json.loads(done.stdout), done.stderr


def stand_ins(world, tree, stand_in):
    """Returns a folder with a copy of each file of art/, as first shown."""
    publish(world, tree, stand_in)
    world.install()
    world.sprout("config", world.game, "fill", "off")
    shown = world.mount() / "art"
    (world.root / "shown").mkdir()
    for file in sorted(shown.iterdir()):
        shutil.copyfile(file, world.root / "shown" / file.name)
    return world.root / "shown"


def sound(world, name, *options, seconds=3):
    """A tone of 440 Hz, under one too high for a low rate to hold."""
    file = world.root / name
    tool("sox", "-R", "-n", "-r", 44100, *options, file, "synth", seconds, "sine", 440, "synth", "sine", "mix", 9000, "vol", 0.5)
    return file.read_bytes()


def heard(file):
    stats = {key: float(value) for key, value in re.findall(r"^(\w+ +\w+): +([\d.]+)", tool("sox", file, "-n", "remix", 1, "stat"), re.M)}
    shape = [int(tool("soxi", option, file)) for option in ("-r", "-c", "-s")]
    return shape, stats["RMS     amplitude"], stats.get("Rough   frequency")


def test_sound_at_a_low_rate_keeps_its_length_pitch_and_loops(world):
    loop = b"smpl" + struct.pack("<16I", 60, 0, 0, 22675, 60, 0, 0, 0, 1, 0, 0, 0, 44100, 88200, 0, 0)
    tree = {f"art/{bits}.wav": sound(world, "a.wav", "-c", 2, "-b", bits) + loop for bits in (8, 16, 24)}
    tree["art/float.wav"] = sound(world, "a.wav", "-c", 2, "-e", "float")
    tree["art/a.ogg"] = sound(world, "a.ogg", "-c", 2, "-C", 10, "--comment", "LOOPSTART=44100")
    shown = stand_ins(world, tree, "'low-rate-audio'")
    for file in shown.iterdir():
        shape, loudness, pitch = heard(file)
        assert shape == [8000, 2, 24000], file
        assert loudness == pytest.approx(0.177, rel=0.2) and pitch == pytest.approx(440, rel=0.1), file
    assert "LOOPSTART=8000" in tool("soxi", "-a", shown / "a.ogg")
    assert struct.unpack("<4I", (shown / "16.wav").read_bytes()[-16:]) == (8000, 16000, 0, 0)


def test_silence_is_as_long_as_the_sound(world):
    tree = {"art/a.ogg": sound(world, "a.ogg", "-C", 10), "art/a.wav": sound(world, "a.wav", "-b", 8)}
    for file in stand_ins(world, tree, "'silence'").iterdir():
        assert heard(file)[:2] == ([44100, 1, 132300], 0), file


def test_a_simpler_mesh_keeps_its_scene_its_edges_and_its_own_vertices(world):
    scene = Scene()
    scene.node("hill", scene.node("land"), mesh=scene.ground(70, steps=64), extras={"kept": True})
    tree = {"art/a.glb": scene.glb(), "art/b.gltf": scene.gltf(), "art/c.gltf": scene.gltf("c.bin")}
    shown = stand_ins(world, tree, "{ kind = 'simpler-mesh', percent = [50, 10] }")
    assert (shown / "c.gltf").read_bytes() == tree["art/c.gltf"]
    real = set(zip(scene.rows(0), scene.rows(1)))
    for name in ("a.glb", "b.gltf"):
        made = Scene((shown / name).read_bytes())
        assert made.json["nodes"] == scene.json["nodes"]
        [primitive] = made.json["meshes"][0]["primitives"]
        vertices = set(zip(*(made.rows(primitive["attributes"][key]) for key in ("POSITION", "TEXCOORD_0"))))
        assert {vertex for vertex in real if {0, 1} & set(vertex[1])} <= vertices <= real
        assert 600 < int(re.search(r"Faces: +(\d+)", tool("assimp", "info", shown / name))[1]) <= 820


def test_a_placeholder_is_one_file_for_a_whole_type(world):
    tree = {"art/a.ogg": sound(world, "a.ogg", "-C", 10), "art/b.ogg": sound(world, "b.ogg", "-C", 10, seconds=4)}
    for name in ("a.png", "b.png"):
        tool("convert", "-seed", ord(name[0]), "-size", "64x64", "plasma:", world.root / name)
        tree[f"art/{name}"] = (world.root / name).read_bytes()
    shown = stand_ins(world, tree, "'placeholder'")
    assert (shown / "a.ogg").read_bytes() == (shown / "b.ogg").read_bytes()
    assert tool("identify", "-format", "%wx%h ", shown / "a.png", shown / "b.png") == "4x4 4x4 "
    assert heard(shown / "a.ogg")[1] == 0


def test_an_unchanged_ladder_is_not_made_again(world):
    tree = {"art/a.wav": sound(world, "a.wav")}
    ladder = "[{ kind = 'low-rate-audio', rate = [44100, 16000, 8000] }, 'placeholder']"
    assert publish(world, tree, ladder)[0]["stand_ins_made"] == 1
    assert publish(world, tree, ladder)[0]["stand_ins_made"] == 0, "and the release is the same, or it would be refused"


SCRIPT = """
import pathlib, signal, sys, time
source, out, *words = sys.argv[1:]
order = pathlib.Path(source).read_text().split()[0]
print("about", order, flush=True)
if order == "hang":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    time.sleep(600)
if order == "work":
    pathlib.Path(out).write_text("|".join(words))
sys.exit(3 if order == "fail" else 0)
"""


def command(more=""):
    return f"{{ command = ['{sys.executable}', 'make.py', '{{in}}', '{{out}}', '{{path}}', '$HOME *', '{{}}']{more} }}"


def test_a_command_gets_its_arguments_as_text(world):
    name = "a 'b' $(c); {out}"
    shown = stand_ins(world, {"make.py": SCRIPT, f"art/{name}": "work " * 100}, command())
    assert (shown / name).read_text() == f"art/{name}|$HOME *|{{}}"


def test_a_command_runs_again_only_when_its_file_or_its_script_changed(world):
    for version, script, runs in [("1", SCRIPT, 1), ("2", SCRIPT, 0), ("3", SCRIPT + "\n", 1)]:
        assert publish(world, {"make.py": script, "art/a": "work"}, command(), version)[0]["stand_ins_made"] == runs


def test_a_commands_failures_name_the_file(world):
    tree = {"make.py": SCRIPT, "art/a": "fail", "art/b": "idle"}
    messages = publish(world, tree, command())[1]
    assert re.search(r"art/a: .* failed with exit code 3: about fail", messages)
    assert re.search(r"art/b: .* wrote nothing", messages)
    assert re.search(r"art/c: .* was stopped after", publish(world, {"art/c": "hang"}, command(", time_limit = '1s'"), "2")[1])
