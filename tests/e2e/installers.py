"""Makes installers of the game in games/, and runs them as a player whose home is in the test's folder."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from platforms import PLAYER, WINDOWS
from programs import Program, encode_png, noise, prose

MENU = prose(200_000, 1)
LEVEL = noise(300_000, 2)
TREE = {"menu.txt": MENU, "level.bin": LEVEL, "tiny": b"tiny"}
# Roomy, as the programs may be unoptimised.
BUDGET = 'boot_budget = "90MB"\n'
ON_DEMAND = '[[rule]]\nmatch = "level.bin"\npriority = "on-demand"\n'
BUILT = PLAYER.bin / f"programs-{PLAYER.name}"


def png(width, height):
    return encode_png(width, height, (b"\0" + bytes([row % 256, 160, 60]) * width for row in range(height)))


def publish(world, version="1", tree=TREE, launch="", more="", budget=BUDGET, library=None):
    program, built_library = PLAYER.reader()
    files = {program.name: Program(program.read_bytes()), built_library.name: (library or built_library).read_bytes()}
    config = f'{budget}platforms = ["{PLAYER.name}"]\n[launch]\ncommand = ["{program.name}"]\n{launch}{ON_DEMAND}{more}'
    return world.publish(version, tree | files, config, "--effort", "fast")


def programs(world, name, **changed):
    """A copy of the built programs, with a file that names it. `changed` gives some of them other bytes."""
    folder = Path(shutil.copytree(BUILT, world.root / f"programs-{name}"))
    (folder / "name.txt").write_text(name)
    for program, content in changed.items():
        (folder / (program.replace("_", "-") + PLAYER.suffix)).write_bytes(content)
    return folder


def release_programs(world, folder):
    options = ["--platform", PLAYER.name, "--programs", folder, "--effort", "fast"]
    world.ops("programs", "--repo", world.repo, "--key", world.key, *options)


def make(world, *arguments, folder=BUILT, effort="fast", platform=PLAYER.name, **options):
    """Returns the installer, or with ok=False the error."""
    out = world.root / f"setup{PLAYER.suffix}"
    fixed = ["--repo", world.repo, "--url", world.origin.url, "--out", out, "--platform", platform]
    made = world.ops("installer", *fixed, "--programs", folder, "--effort", effort, *arguments, **options)
    return out if made.returncode == 0 else made.stderr


def environment(world, **more):
    outside = {name: value for name, value in os.environ.items() if name != "DISPLAY" and not name.startswith("XDG_")}
    return outside | ({} if PLAYER is WINDOWS else {"HOME": str(world.root / "home")}) | more


def start(world, program, *arguments, env=None, **options):
    command = [*PLAYER.runner, program, *map(str, arguments)]
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "encoding": "utf-8"} | options
    world.started.append(subprocess.Popen(command, env=environment(world, **(env or {})), **options))
    return world.started[-1]


def run(world, program, *arguments, ok=True, env=None):
    """Returns all that it printed."""
    # Not a pipe, which under Wine even a detached program would keep open.
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        code = start(world, program, *arguments, env=env, stdout=output, stderr=output).wait(120)
        output.seek(0)
        text = output.read()
    assert ok is None or (code == 0) == ok, f"exit {code}: {text}"
    return text


def install(world, installer, *arguments, **options):
    return run(world, installer, "--to", world.game, "--no-menu-entry", *arguments, **options)


def starter(world):
    return world.game / f".sprout/sprout{PLAYER.suffix}"


def launch(world, command, *arguments, **options):
    return run(world, starter(world), command, world.game, *arguments, **options)


def programs_in_use(world):
    """The name of the set whose downloader serves a command."""
    launch(world, "status")
    daemon = json.loads((world.game / ".sprout/state.json").read_text())["daemon"]
    return (Path(daemon.removeprefix("Z:")).parent / "name.txt").read_text()
