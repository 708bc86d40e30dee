"""The first read from an install of 1,000,000 files, or of 100,000 with --short."""

import random
import statistics
import subprocess
from functools import partial
from pathlib import Path

from bench import inputs
from bench.harness import BIN, TEST_BIN, Bench, call, sprout
from bench.installs import private_memory
from bench.servers import nginx
from bench.updating import Studio, traffic_of

PROGRAM = TEST_BIN / "first_read"
SAMPLES = 9
# It leaves a boot set of 1 MB, so a cold read finds neither its file nor its part of the list of files.
CONFIG = 'boot_budget = "7MB"\n'


def prepare() -> None:
    call("ninja", "-C", BIN.parent, "first_read")


def memory_after_all(bench: Bench, install: Path, path: str, count: int) -> int:
    with subprocess.Popen([PROGRAM, install, path, "data"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as game:
        assert game.stdout
        game.stdout.readline()
        bench.check("the game lists and reads every file", int(game.stdout.readline()) == count)
        return private_memory(game.pid)


def run(bench: Bench) -> None:
    count = 100_000 if bench.short else 1_000_000
    build = inputs.small_files(count, bench)
    paths = [f"data/{number // 1000}/{number}.txt" for number in random.Random(1).sample(range(count), SAMPLES)]
    config = bench.folder() / "sprout.toml"
    config.write_text(CONFIG)
    game = Studio(bench, "--effort", "fast", "--config", config).publish(build, "1")
    with nginx(game.repo, bench.folder()) as server:
        installs: list[Path] = []
        setup = [traffic_of(server, lambda: installs.append(game.install(bench, server.url))) for _ in paths]
        cold = [traffic_of(server, partial(call, PROGRAM, *place)).size for place in zip(installs, paths)]
        complete = game.install(bench, server.url, "--all")
    bench.figure(f"the install of {count:,} files, before any read", setup[0].size / 1000, "KB")
    bench.figure(f"fetched by a cold read, the most of {SAMPLES}", max(cold) / 1000, "KB", at_most=200)
    warm = [float(call(PROGRAM, complete, path)) * 1000 for path in paths]
    bench.figure(f"from attaching to the bytes, warm, median of {SAMPLES}", statistics.median(warm), "ms", at_most=20)
    memory = memory_after_all(bench, complete, paths[0], count)
    bench.figure("its private memory then", memory / 1e6, "MB", at_most=150)
    for install in (*installs, complete):
        sprout("stop", install)
