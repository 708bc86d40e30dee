"""The builds that speed is measured on: an old and a new version of each."""

import os
import random
import ssl
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.benchmarks import updates
from bench.harness import Bench, call, package

Pair = tuple[Path, Path]
BLOCK = 1_000_000


def without_links(bench: Bench, package_files: Path) -> Path:
    """Longtail follows links, and crashes on one that leads nowhere."""
    call("cp", "-a", package_files, build := bench.folder() / "build")
    call("find", build, "-type", "l", "-delete")
    return build


def real(pair: updates.Pair, bench: Bench) -> Pair:
    old, new = (without_links(bench, build) for build in pair.builds())
    return old, new


def edit(build: Path, before: Callable[[Path], object] = lambda path: None) -> None:
    """Overwrites 1 KB in the largest file, and in one of every hundred."""
    files = sorted((path for path in build.rglob("*") if path.is_file() and not path.is_symlink()), key=os.path.getsize)
    chance = random.Random(1)
    for path in files[::-100]:
        before(path)
        with path.open("r+b") as file:
            file.seek(chance.randrange(path.stat().st_size + 1))
            file.write(chance.randbytes(1000))


def edited(bench: Bench, old: Path) -> Pair:
    new = bench.folder() / "build"
    call("cp", "-al", old, new)
    edit(new, lambda path: call("cp", "--remove-destination", old / path.relative_to(new), path))
    return old, new


def one_version(name: str, bench: Bench) -> Pair:
    return edited(bench, without_links(bench, package("bookworm", name)))


def small_files(count: int, bench: Bench) -> Path:
    """Text of 100 to 2,000 bytes, a thousand files to a folder."""
    build, chance = bench.folder() / "build", random.Random(count)
    text = " ".join(chance.choices([chance.randbytes(4).hex() for _ in range(3000)], k=BLOCK)).encode()
    for number in range(count):
        if number % 1000 == 0:
            (folder := build / f"data/{number // 1000}").mkdir(parents=True)
        start = chance.randrange(len(text) - 2000)
        (folder / f"{number}.txt").write_bytes(text[start : start + chance.randint(100, 2000)])
    return build


def one_file(size: int, bench: Bench) -> Path:
    """Of every four megabytes, three are noise and one compresses to half."""
    (build := bench.folder() / "build").mkdir()
    with (build / "data.bin").open("wb") as file:
        for number, start in enumerate(range(0, size, BLOCK)):
            noise = ssl.RAND_bytes(min(BLOCK, size - start))
            file.write(noise if number % 4 else noise.hex().encode()[: len(noise)])
    return build


def made(make: Callable[[int, Bench], Path], amount: int, bench: Bench) -> Pair:
    return edited(bench, make(amount, bench))


GAMES = {
    "supertux": updates.SUPERTUX,
    "warzone": updates.WARZONE,
    "naev": updates.NAEV,
    "ddnet": updates.Pair("ddnet-data", ("bullseye", "15.3.2-1"), ("bookworm", "16.4-1.1")),
    "hedgewars": updates.Pair("hedgewars-data", ("bullseye", "1.0.0-14"), ("bookworm", "1.0.2-6")),
    "widelands": updates.Pair("widelands-data", ("bullseye", "1:21-1"), ("bookworm", "2:1.1-3")),
    # Nothing is tuned or profiled on these.
    "freeorion": updates.Pair("freeorion-data", ("bookworm", "0.4.10.2-1"), ("trixie", "0.5.1-2")),
    "flare": updates.Pair("flare-game", ("bullseye", "1.09.01-1"), ("bookworm", "1.14-1")),
    "freedroid": updates.Pair("freedroidrpg-data", ("bullseye", "0.16.1-6"), ("bookworm", "1.0-1")),
}
SINGLE_GAMES = {"supertuxkart": "supertuxkart-data", "0ad": "0ad-data"}
USUAL = [*GAMES, *SINGLE_GAMES]
MAKERS: dict[str, Callable[[Bench], Pair]] = {
    "tiny": partial(made, one_file, 100),
    **{name: partial(real, pair) for name, pair in GAMES.items()},
    **{name: partial(one_version, data) for name, data in SINGLE_GAMES.items()},
    "100k-files": partial(made, small_files, 100_000),
    "1m-files": partial(made, small_files, 1_000_000),
    "2gb-file": partial(made, one_file, 2 * 10**9),
}


def prepare() -> None:
    for pair in GAMES.values():
        pair.builds()
    for name in SINGLE_GAMES.values():
        package("bookworm", name)
