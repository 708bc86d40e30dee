"""The builds that speed is measured on: an old and a new version of each."""

import os
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.benchmarks import updates
from bench.harness import Bench, call, package

Pair = tuple[Path, Path]
BLOCK = 1_000_000


def real(pair: updates.Pair, bench: Bench) -> Pair:
    old, new = (updates.own_files(bench, build) for build in pair.builds())
    return old, new


def edited(bench: Bench, old: Path) -> Pair:
    """The new version has 1 KB overwritten in the largest file, and in one of every hundred."""
    new = bench.folder() / "build"
    call("cp", "-al", old, new)
    files = sorted((path for path in new.rglob("*") if path.is_file() and not path.is_symlink()), key=os.path.getsize)
    chance = random.Random(1)
    for path in files[::-100]:
        path.unlink()
        call("cp", old / path.relative_to(new), path)
        with path.open("r+b") as file:
            file.seek(chance.randrange(path.stat().st_size + 1))
            file.write(chance.randbytes(1000))
    return old, new


def one_version(suite: str, name: str, bench: Bench) -> Pair:
    return edited(bench, updates.own_files(bench, package(suite, name)))


def small_files(count: int, bench: Bench) -> Pair:
    """Text of 100 to 2,000 bytes, a thousand files to a folder."""
    build, chance = bench.folder() / "build", random.Random(count)
    text = " ".join(chance.choices([chance.randbytes(4).hex() for _ in range(3000)], k=BLOCK)).encode()
    for number in range(count):
        if number % 1000 == 0:
            (folder := build / f"data/{number // 1000}").mkdir(parents=True)
        start = chance.randrange(len(text) - 2000)
        (folder / f"{number}.txt").write_bytes(text[start : start + chance.randint(100, 2000)])
    return edited(bench, build)


def one_file(size: int, bench: Bench) -> Pair:
    """Of every four megabytes, three are noise and one compresses to half."""
    (build := bench.folder() / "build").mkdir()
    with (build / "data.bin").open("wb") as file:
        for number, start in enumerate(range(0, size, BLOCK)):
            noise = os.urandom(min(BLOCK, size - start))
            file.write(noise if number % 4 else noise.hex().encode()[: len(noise)])
    return edited(bench, build)


MAKERS: dict[str, Callable[[Bench], Pair]] = {
    "tiny": partial(one_file, 100),
    "supertux": partial(real, updates.SUPERTUX),
    "warzone": partial(real, updates.WARZONE),
    "naev": partial(real, updates.PAIRS[2]),
    "supertuxkart": partial(one_version, "bookworm", "supertuxkart-data"),
    "0ad": partial(one_version, "bookworm", "0ad-data"),
    "100k-files": partial(small_files, 100_000),
    "1m-files": partial(small_files, 1_000_000),
    "2gb-file": partial(one_file, 2 * 10**9),
    "20gb-file": partial(one_file, 20 * 10**9),
}
