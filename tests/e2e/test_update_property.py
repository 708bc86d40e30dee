"""Random changes, over random sequences of releases, with kills: the install always equals a fresh one.

SPROUT_SEEDS=200 tries that many seeds.
"""

import os
import random

import pytest
from mishaps import run_and_kill
from programs import LEAN, Link, Program, noise, prose, snapshot, write_tree

NAMES = ["a", "A", "b", "c.so", "d e", "关"]
CONFIG = LEAN + '[[rule]]\nmatch = ["a", "a/**", "**/b"]\non_disk = true\n'
CONFIG += '[[rule]]\nmatch = "A/**"\npriority = "on-demand"\n'
CALLS = {"rename": 8, "renameat2": 3, "unlink": 6, "pwrite64": 6, "fsync": 25, "mkdir": 3, "ftruncate": 2, "chmod": 2}
SAVES = {"saves/slot": b"the player's"}


def put(tree, path, content):
    """Takes away whatever is above or below the path."""
    for other in list(tree):
        if f"{other}/".startswith(f"{path}/") or path.startswith(f"{other}/"):
            del tree[other]
    tree[path] = content


def edited(chance, old):
    at = chance.randrange(len(old) + 1)
    new = chance.randbytes(chance.choice([1, 5000]))
    return chance.choice([old[:at] + new + old[at + len(new) :], old[:at] + new + old[at:], old[:at], old + new])


def change(chance, tree):
    path = "/".join(chance.choices(NAMES, k=chance.randint(1, 3)))
    files = [name for name, content in tree.items() if isinstance(content, bytes)]
    kind = chance.choice(["add", "add", "edit", "edit", "remove", "move", "copy", "swap", "mode", "link", "folder"])
    if kind == "add" or not files:
        return put(tree, path, chance.choice([noise, prose])(chance.choice([0, 50, 9000, 200_000]), chance.random()))
    one, other = chance.choice(files), chance.choice(files)
    if kind == "edit":
        tree[one] = edited(chance, tree[one])
    elif kind == "remove":
        del tree[chance.choice(list(tree))]
    elif kind in ("move", "copy"):
        put(tree, path, tree.pop(one) if kind == "move" else tree[one])
    elif kind == "swap":
        tree[one], tree[other] = tree[other], tree[one]
    elif kind == "mode":
        tree[one] = bytes(bytearray(tree[one])) if isinstance(tree[one], Program) else Program(tree[one])
    else:
        put(tree, path, Link(chance.choice(NAMES)) if kind == "link" else None)


def publish_releases(world, chance):
    tree = {"big.so": noise(4_500_000, 1)}
    builds = {}
    for version in "1234":
        for _ in range(chance.randint(4, 12)):
            change(chance, tree)
        tree["big.so"] = edited(chance, tree.get("big.so", b""))
        builds[version] = world.publish(version, tree, CONFIG, "--effort", "fast")
    return builds


@pytest.mark.parametrize("how", [["--plain"], []], ids=["plain", "store"])
@pytest.mark.parametrize("seed", range(int(os.environ.get("SPROUT_SEEDS", "2"))))
def test_the_install_always_equals_a_fresh_one(world, seed, how):
    chance = random.Random(seed)
    builds = publish_releases(world, chance)
    saves = snapshot(write_tree(world.game, SAVES))
    command = ["install", world.origin.url, world.game, "--trust", f"{world.key}.pub", *how]
    for step in range(5):
        live = chance.choice(list(builds))
        world.promote(live)
        for _ in range(chance.randint(0, 2)):
            calls = chance.choice(list(CALLS))
            run_and_kill(world, calls, chance.randint(1, CALLS[calls]), *command)
            if chance.random() < 0.3:
                world.promote(live := chance.choice(list(builds)))
        world.sprout(*command)
        command = ["update", world.game, *chance.choice([[], ["--all"]])]
        if world.status()["previous"] and chance.random() < 0.3:
            world.sprout("rollback", world.game)
            world.promote(live := world.status()["version"])
        assert world.status()["version"] == live

        fresh = builds[live]
        if not how:
            world.sprout("export", world.game, out := world.root / f"out-{step}")
            assert snapshot(out) == snapshot(fresh)
            world.install(folder=(fresh := world.root / f"fresh-{step}"))
        assert snapshot(world.game) == snapshot(fresh) | saves
