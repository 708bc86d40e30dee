"""Sprout as a studio gets it, and the game in tests/e2e/games/outside that is built against it."""

import random
from collections.abc import Sequence
from pathlib import Path

from bench.harness import ROOT, Word, call

PROJECT = ROOT / "tests/e2e/games/outside"
ADAPTERS = ("physfs", "sdl2")
OPENING = "A dark wood."


def git_url(folder: Path) -> str:
    """Of a new repository there, which holds the checkout as it is now."""
    git: list[Word] = ["git", "-C", ROOT, "--git-dir", folder, "--work-tree", ROOT]
    call("git", "init", "--bare", "--initial-branch=main", folder)
    call(*git, "add", "--all")
    call(*git, "-c", "user.name=Sprout", "-c", "user.email=", "commit", "--no-gpg-sign", "--message=Snapshot")
    return folder.as_uri()


def configure(binaries: Path, adapters: Sequence[str], *options: Word) -> None:
    call("cmake", "-G", "Ninja", "-S", PROJECT, "-B", binaries, f"-DADAPTERS={';'.join(adapters)}", *options)


def add_content(build: Path, platform: str = "linux") -> Path:
    """Its level is not in the boot set, so the game must have sproutd fetch it."""
    (build / "level.txt").write_text(OPENING + random.Random(1).randbytes(100_000).hex())
    (build / "sprout.toml").write_text(
        f'name = "Outside"\nplatforms = ["{platform}"]\n'
        f'[launch]\ncommand = ["{"game.exe" if platform == "windows" else "game"}"]\n'
        '[[rule]]\nmatch = "level.txt"\npriority = "on-demand"\n'
    )
    return build


def make_build(binaries: Path, build: Path, platform: str = "linux") -> Path:
    call("cmake", "--build", binaries)
    call("cmake", "--install", binaries, "--prefix", build)
    return add_content(build, platform)


def plays(output: str, adapters: Sequence[str] = ()) -> bool:
    return {f"{way}: {OPENING}" for way in ("sprout", *adapters)} <= set(output.splitlines())
