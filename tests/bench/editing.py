"""Turns one real version of a game into the next by small steps, as a studio's weekly releases would."""

import filecmp
import random
import shutil
from pathlib import Path

TOUCHED_TEXTS = 5
TEXT_SUFFIXES = {".stl", ".nut", ".sprite", ".po"}


def files_of(root: Path) -> set[Path]:
    return {path.relative_to(root) for path in root.rglob("*") if path.is_file() and not path.is_symlink()}


def edit(build: Path, goal: Path, chance: random.Random, share: float) -> int:
    """Takes that share of the changes left between the two, picked at random, and also tweaks a line in a few levels,
    scripts and translations. Returns the number of files changed."""
    here, there = files_of(build), files_of(goal)
    differing = [name for name in here & there if not filecmp.cmp(build / name, goal / name, shallow=False)]
    left = sorted([*differing, *(here ^ there)])
    taken = chance.sample(left, round(len(left) * share))
    for name in taken:
        (build / name).unlink(missing_ok=True)
        if name in there:
            (build / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(goal / name, build / name)
    for name in chance.sample(sorted(name for name in files_of(build) if name.suffix in TEXT_SUFFIXES), TOUCHED_TEXTS):
        lines = (build / name).read_bytes().splitlines(keepends=True)
        lines.insert(chance.randrange(len(lines) + 1), f"; tuned by {chance.random():.3f}\n".encode())
        (build / name).write_bytes(b"".join(lines))
    return len(taken) + TOUCHED_TEXTS
