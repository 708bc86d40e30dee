"""Opening, reading and closing through the SDK, beside loose files and PhysicsFS."""

import statistics
from collections import defaultdict

from bench import inputs
from bench.harness import BIN, Bench, Failure, call, need
from bench.servers import nginx
from bench.updating import Studio

WAYS = {"loose": "the OS on loose files", "stored": "PhysicsFS on a stored zip", "deflated": "PhysicsFS on a deflated zip"}
LEADS = {("small", "loose"): 2, ("small", "stored"): 2, ("all", "deflated"): 8}


def prepare() -> None:
    need("zip")
    call("ninja", "-C", BIN.parent, "warm_reads")


def measure(bench: Bench, name: str) -> None:
    build = inputs.MAKERS[name](bench)[0]
    zips = {bench.folder() / "stored.zip": "-0", bench.folder() / "deflated.zip": "-6"}
    for archive, level in zips.items():
        call("env", "-C", build, "zip", "-qry", level, archive, ".")
    game = Studio(bench).publish(build, "1")
    with nginx(game.repo, bench.folder()) as server:
        install = game.install(bench, server.url, "--all")
    rounds: dict[tuple[str, int, int], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for line in call(BIN.parent / "tests/bin/warm_reads", build, install, *zips).splitlines():
        files, count, size, way, seconds = line.split()
        if float(seconds) < 0:
            raise Failure(f"a read failed: {line}")
        rounds[files, int(count), int(size)][way].append(float(seconds))
    for (files, number, total), ways in rounds.items():
        times = {way: statistics.median(each) for way, each in ways.items()}
        for way, time in times.items():
            rates = f"{time / number * 1e6:,.2f} µs each, {total / time / 1e6:,.0f} MB/s"
            bench.note(f"{name}, {number:,} {files} files: {WAYS.get(way, way)}", rates)
            if lead := LEADS.get((files, way)):
                bench.figure("Sprout, as a share of that", times["Sprout"] / time, "", at_most=1 / lead)


def run(bench: Bench) -> None:
    for name in bench.options.inputs:
        with bench.scope():
            measure(bench, name)
