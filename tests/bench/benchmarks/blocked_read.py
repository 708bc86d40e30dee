"""A blocked 16 KB read at 30 KB/s and 80 ms, while background fill runs."""

import contextlib
import math
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench import supertuxkart
from bench.harness import Bench, Failure, progress, sprout
from bench.installs import Published, mounted
from bench.sdk import Game
from bench.servers import serve

SIZE = 16_384
RATE = 30_000

prepare = supertuxkart.prepare


@dataclass(frozen=True)
class Read:
    path: str
    offset: int
    wire_size: int  # of its own chunks


def choose_reads(bench: Bench, game: Published, count: int) -> list[Read]:
    """Random places that the boot set lacks, in files with no stand-in, costed on an install with no fill."""
    chance = random.Random(1)
    files = sorted(path for path in game.build.rglob("*") if path.suffix in (".ogg", ".spm"))
    files = [path for path in files if path.stat().st_size > 2 * SIZE]
    chance.shuffle(files)
    reads: list[Read] = []
    with serve(game.repo, bench.folder()) as server:
        install = game.install(bench, server.url)
        sprout("config", install, "fill", "off")  # or what a read predicts would pass for its own
        with contextlib.closing(Game(install)) as sdk:
            for file in files:
                path, offset = str(file.relative_to(game.build)), chance.randrange(0, file.stat().st_size - SIZE, 4096)
                if len(reads) < count and sdk.read(path, offset, SIZE, timeout_ms=0) is None:
                    sdk.read(path, offset, SIZE)
                    time.sleep(0.05)  # for the log
                    # Earlier requests may be for pages of the index, whose time counts against Sprout.
                    reads.append(Read(path, offset, server.replies()[-1]))
        sprout("stop", install)
    return reads


def read_file(path: Path, offset: int) -> bytes:
    with path.open("rb", buffering=0) as file:
        file.seek(offset)
        return file.read(SIZE)


def measure(bench: Bench, game: Published, reads: list[Read], through_mount: bool) -> tuple[list[float], float]:
    """Each read's time over its line time, and the share of the line that fill used between the reads."""
    with serve(game.repo, bench.folder()) as fast:
        install = game.install(bench, fast.url)
        sprout("config", install, "fill", "all")
        sprout("stop", install)
    chance = random.Random(2)
    excess, paused, own = [], 0.0, 0
    with serve(game.repo, bench.folder(), "--rate", f"{RATE}B/s", "--latency", "80ms", port=fast.port) as slow:
        with mounted(bench, install) as mountpoint, contextlib.closing(Game(install)) as sdk:
            for read in reads:
                pause = chance.uniform(1, 3)
                time.sleep(pause)
                paused += pause
                if sdk.read(read.path, read.offset, SIZE, timeout_ms=0) is not None:
                    continue  # fill got there first
                started = time.monotonic()
                if through_mount:
                    data: bytes | None = read_file(mountpoint / read.path, read.offset)
                else:
                    data = sdk.read(read.path, read.offset, SIZE)
                excess.append(time.monotonic() - started - read.wire_size / RATE)
                own += read.wire_size
                if data != read_file(game.build / read.path, read.offset):
                    raise Failure(f"wrong bytes from {read.path}")
        sprout("stop", install)
    return sorted(excess), (sum(slow.replies()) - own) / RATE / paused


def run(bench: Bench) -> None:
    game = supertuxkart.published(bench)
    reads = choose_reads(bench, game, 20 if bench.short else 80)
    bench.figure("line time of a read's own chunks, median", statistics.median(r.wire_size for r in reads) / RATE, "s")
    progress(f"{len(reads)} reads each way")
    with ThreadPoolExecutor() as pool:
        results = {way: pool.submit(measure, bench, game, reads, way == "mount") for way in ("SDK", "mount")}
        for way, result in results.items():
            excess, fill = result.result()
            bench.figure(f"{way}: fill's use of the line between reads", 100 * fill, "%")
            bench.figure(f"{way}: time over the line time, median of {len(excess)}", statistics.median(excess), "s")
            p95 = excess[math.ceil(0.95 * len(excess)) - 1]
            bench.figure(f"{way}: time over the line time, 95th percentile", p95, "s", at_most=0.7)
