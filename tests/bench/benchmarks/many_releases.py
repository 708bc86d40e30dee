"""A first install after 50 releases of SuperTux, beside one from a clean publish; and what gc then frees."""

import random
import time

from bench.benchmarks.updates import SUPERTUX, equals, own_files
from bench.editing import edit
from bench.harness import Bench, progress, size_of, sprout_ops
from bench.installs import Published
from bench.servers import nginx
from bench.updating import Studio, Traffic, traffic_of

KINDS = {"boot set": (), "everything": ("--all",), "plain files": ("--plain",)}


def prepare() -> None:
    SUPERTUX.builds()


def first_installs(bench: Bench, game: Published) -> dict[str, Traffic]:
    with nginx(game.repo, bench.folder()) as server:
        return {name: traffic_of(server, lambda: game.install(bench, server.url, *how)) for name, how in KINDS.items()}


def run(bench: Bench) -> None:
    old, new = SUPERTUX.builds()
    build = own_files(bench, old)
    studio = Studio(bench, "--effort", "fast")
    game = studio.publish(build, "0")
    releases = 10 if bench.short else 50
    chance = random.Random(1)
    for number in range(1, releases + 1):
        changed = edit(build, new, chance, 1 / (51 - number))
        studio.publish(build, str(number))
        progress(f"release {number}: {changed} files changed; the repo holds {size_of(game.repo) / 1e6:.0f} MB")
    clean = Studio(bench, "--effort", "fast").publish(build, "1")

    bench.figure(f"repo after {releases} releases", size_of(game.repo) / 1e6, "MB")
    time.sleep(1.1)  # a channel's times are in seconds
    sprout_ops("gc", "--repo", game.repo, "--keep", "0s")
    sprout_ops("verify", "--repo", game.repo)
    bench.figure("repo after gc --keep 0s", size_of(game.repo) / 1e6, "MB")
    bench.figure("repo of a clean publish", size_of(clean.repo) / 1e6, "MB")

    fresh = first_installs(bench, clean)
    for name, aged in first_installs(bench, game).items():
        bench.note(f"{name}: MB, and from a clean publish", f"{aged.size / 1e6:.2f}, {fresh[name].size / 1e6:.2f}")
        bench.note(f"{name}: requests, and from a clean publish", f"{aged.requests}, {fresh[name].requests}")
        bench.figure(f"{name}: bytes, as a multiple", aged.size / fresh[name].size, "", at_most=1.1)
        bench.figure(f"{name}: requests, as a multiple", aged.requests / fresh[name].requests, "", at_most=2)
    with nginx(game.repo, bench.folder()) as server:
        bench.check("a plain install equals the last build", equals(build, game.install(bench, server.url, "--plain")))
