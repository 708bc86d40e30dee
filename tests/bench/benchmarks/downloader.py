"""What sproutd costs a game: nothing for a hit, and little time, memory or CPU otherwise."""

import contextlib
import json
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from bench import supertuxkart
from bench.harness import ROOT, TEST_BIN, Bench, call, sprout, wait_until
from bench.installs import Published, cpu_seconds, downloader_of, is_complete, mounted, private_memory
from bench.sdk import Game
from bench.servers import nginx

IDLE_SECONDS = 10


def prepare() -> None:
    supertuxkart.prepare()
    call("ninja", "-C", ROOT / "build", "round_trip_bench")


def peak_memory_while_filling(install: Path, process: int) -> int:
    peak = 0
    with ThreadPoolExecutor() as pool:
        filled = pool.submit(wait_until, lambda: is_complete(install), "background fill", 900, 1)
        while not wait([filled], timeout=0.02).done:
            peak = max(peak, private_memory(process))
        filled.result()
    return peak


def reads_all_while_stopped(game: Published, sdk: Game, mountpoint: Path, process: int) -> bool:
    def read_all() -> bool:
        for file in (path for path in game.build.rglob("*") if path.is_file()):
            path, expected = file.relative_to(game.build), file.read_bytes()
            if not sdk.read(str(path), 0, len(expected)) == (mountpoint / path).read_bytes() == expected:
                return False
        return True

    with ThreadPoolExecutor() as pool:
        os.kill(process, signal.SIGSTOP)
        reading = pool.submit(read_all)
        in_time = bool(wait([reading], timeout=180).done)
        os.kill(process, signal.SIGCONT)
        return in_time and reading.result()


def run(bench: Bench) -> None:
    game = supertuxkart.published(bench)
    with nginx(game.repo, bench.folder()) as server:
        install = game.install(bench, server.url)
        sprout("config", install, "fill", "all")
        with mounted(bench, install) as mountpoint, contextlib.closing(Game(install)) as sdk:
            process = downloader_of(install)
            peak = peak_memory_while_filling(install, process)
            bench.figure("peak private memory, filling at full speed", peak / 1e6, "MB", at_most=60)
            hits = reads_all_while_stopped(game, sdk, mountpoint, process)
            bench.check("with sproutd stopped, SDK and mount read every file", hits)

            before = cpu_seconds(process)
            time.sleep(IDLE_SECONDS)
            bench.figure(f"CPU in {IDLE_SECONDS} idle seconds", 1e3 * (cpu_seconds(process) - before), "ms", at_most=1)
            trips = json.loads(call(TEST_BIN / "round_trip_bench", install))
            bench.figure("round trip of a request, median", float(trips["median_us"]), "µs", at_most=50)
        sprout("stop", install)
