"""`sprout-ops split` and `sprout-ops overview`."""

import json
import subprocess

import pytest
from programs import LEAN, write_tree
from scenes import Scene


def split(world, scene, *arguments, **options):
    source = world.root / "scene.glb"
    source.write_bytes(scene.glb() if isinstance(scene, Scene) else scene)
    return world.ops("split", source, "--cell-size", "10", "--out", world.root / "build/world", *arguments, **options)


def parts(world):
    out = world.root / "build/world"
    return {str(file.relative_to(out).with_suffix("")): Scene(file.read_bytes()) for file in out.rglob("*.glb")}


def test_objects_go_by_their_centre_and_keep_their_hierarchy(world):
    scene = Scene()
    small, tile, long = scene.ground(2), scene.ground(10), scene.ground(25)
    # A quarter turn about Y takes (x, z) to (z, -x).
    town = scene.node("town", translation=[100, 0, 0], rotation=[0, 0.5**0.5, 0, 0.5**0.5])
    house = scene.node("house", town, translation=[5, 0, 9])
    scene.node("wall", house, mesh=small, translation=[0, 0, -2])
    scene.node("porch", house, mesh=small, translation=[0, 0, 2])
    scene.node("well", town, mesh=small, translation=[-25, 40, -105])
    scene.node("lamp", scene.node("bridge", town, mesh=long), mesh=small)
    scene.node("tile", mesh=tile, translation=[5, 0, 5])
    scene.node("eye", camera=scene.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 1}))
    split(world, scene)
    made = parts(world)
    assert {name: part.tree() for name, part in made.items()} == {
        "base": {"town": {"bridge": {"lamp": {}}}, "eye": {}},
        "cells/10_-1": {"town": {"house": {"wall": {}, "porch": {}}}},
        "cells/-1_2": {"town": {"well": {}}},
        "cells/0_0": {"tile": {}},
    }
    cell = made["cells/10_-1"]
    assert cell.json["nodes"][0]["translation"] == [100, 0, 0]
    [mesh] = cell.json["meshes"]
    assert cell.rows(mesh["primitives"][0]["attributes"]["POSITION"]) == scene.rows(0)


def test_skins_stay_with_their_joints_and_travellers_go_to_the_base(world):
    scene = Scene()
    mesh = scene.ground(2)
    ship = scene.node("ship", mesh=mesh)
    hip = scene.node("hip", translation=[35, 0, 35])
    scene.node("guard", mesh=mesh, skin=scene.add("skins", joints=[hip]))
    times = scene.accessor([(0,), (1,)])
    samplers = [{"input": times, "output": scene.accessor(keys)} for keys in ([(0, 0, 0), (90, 0, 0)], [(1, 1, 1)] * 2)]
    targets = {"node": ship, "path": "translation"}, {"node": hip, "path": "scale"}
    channels = [{"sampler": i, "target": target} for i, target in enumerate(targets)]
    scene.add("animations", name="idle", samplers=samplers, channels=channels)
    split(world, scene)
    made = parts(world)
    assert {name: set(part.tree()) for name, part in made.items()} == {"base": {"ship"}, "cells/3_3": {"hip", "guard"}}
    cell = made["cells/3_3"]
    assert cell.json["skins"] == [{"joints": [0]}]
    assert cell.json["animations"][0]["channels"] == [{"sampler": 0, "target": {"node": 0, "path": "scale"}}]
    assert cell.rows(cell.json["animations"][0]["samplers"][0]["output"]) == [(1, 1, 1)] * 2


def test_its_table_ties_each_cell_to_its_images(world):
    scene = Scene()
    inside = scene.material(name="../a, b", mimeType="image/png", bufferView=scene.view(b"embedded"))
    outside = scene.material(uri="art/old%20stone.jpg")
    write_tree(world.root, {"art/old stone.jpg": "stone"})
    for x, material in enumerate([inside, outside, outside]):
        scene.node(f"rock {x}", mesh=scene.ground(2, material=material), translation=[10 * x + 5, 0, 5])
    cells = json.loads(split(world, scene, "--json").stdout)["cells"]
    out = world.root / "build/world"
    assert [(out / cell["resources"][0]).read_text() for cell in cells] == ["embedded", "stone", "stone"]
    assert parts(world)["cells/2_0"].json["images"] == [{"uri": "../textures/old_stone.jpg"}]

    rules = "[[rule]]\ntable = 'world/ties.csv'\nunder = 'world'\n[[rule]]\nmatch = '**/2_0.glb'\npriority = 'boot'\n"
    write_tree(world.root / "build", {"sprout.toml": LEAN + rules})
    world.ops("publish", world.root / "build", "--repo", world.repo, "--version", "1", "--key", world.key)
    world.install()
    world.origin.stop()
    assert world.cat("world/textures/old_stone.jpg") == b"stone"


@pytest.mark.parametrize(
    "change, cause",
    [
        (lambda doc: doc["nodes"][0].update(children=[0]), "node 0 is in the scene twice"),
        (lambda doc: doc["nodes"][0].update(mesh=7), "'meshes' has no item 7"),
        (lambda doc: doc["nodes"][0].update(translation="up"), "damaged glTF"),
        (lambda doc: doc["accessors"][1].update(count=10**9), "cut short"),
        (lambda doc: doc["images"][0].update(uri="gone.png"), "gone.png"),
        (lambda doc: doc.update(extensionsUsed=["KHR_draco_mesh_compression"]), "KHR_draco_mesh_compression"),
    ],
)
def test_a_bad_scene_is_named_and_leaves_no_cells(world, change, cause):
    scene = Scene()
    scene.node("rock", mesh=scene.ground(2, material=scene.material(uri="data:image/png;base64,AAAA")))
    change(scene.json)
    message = split(world, scene, ok=False).stderr
    assert "scene.glb" in message and cause in message
    assert not list(world.root.glob("build/world/*"))


def test_a_folder_that_holds_something_is_left_alone(world):
    write_tree(world.root / "build/world", {"cells/mine": "kept"})
    assert "not an empty folder" in split(world, Scene(), ok=False).stderr
    assert (world.root / "build/world/cells/mine").read_text() == "kept"


def test_an_overview_puts_each_cell_in_its_place(world):
    for name, side, colour in [("-1_-2", 64, "red"), ("0_-2", 1, "lime"), ("0_-1", 30, "blue"), ("0_x", 4, "white")]:
        subprocess.run(["convert", "-size", f"{side}x{side}", f"xc:{colour}", world.root / f"g{name}.png"], check=True)
    out = world.root / "overview.png"
    baked = json.loads(world.ops("overview", world.root / "g{x}_{y}.png", "--out", out, "--pixels", "2", "--json").stdout)
    assert [baked[key] for key in ("cells", "first_x", "first_y", "columns", "rows")] == [3, -1, -2, 2, 2]
    red, lime, none, blue = (bytes.fromhex(colour) * 2 for colour in ("ff0000ff", "00ff00ff", "00000000", "0000ffff"))
    assert subprocess.check_output(["convert", out, "-depth", "8", "rgba:-"]) == (red + lime) * 2 + (none + blue) * 2
    (world.root / "g5_5.png").write_text("text")
    assert "g5_5.png: it is not" in world.ops("overview", world.root / "g{x}_{y}.png", "--out", out, ok=False).stderr
