"""`sprout update` on an install of SuperTux that is up to date, with sproutd's start and end included."""

import statistics
import time

from bench.benchmarks.updates import SUPERTUX, own_files
from bench.harness import Bench, sprout
from bench.servers import nginx
from bench.updating import Studio, traffic_of

RUNS = 21


def prepare() -> None:
    SUPERTUX.builds()


def run(bench: Bench) -> None:
    studio = Studio(bench, "--effort", "fast")
    game = studio.publish(own_files(bench, SUPERTUX.builds()[1]), "1")
    with nginx(studio.repo, bench.folder()) as server:
        for name, kind in (("store", "--all"), ("plain", "--plain")):
            install = game.install(bench, server.url, kind)
            bench.figure(f"{name}: requests", traffic_of(server, lambda: sprout("update", install)).requests, "", 1)
            times = []
            for _ in range(RUNS):
                started = time.monotonic()
                sprout("update", install)
                times.append(time.monotonic() - started)
            bench.figure(f"{name}: time, median of {RUNS}", 1e3 * statistics.median(times), "ms", at_most=50)
