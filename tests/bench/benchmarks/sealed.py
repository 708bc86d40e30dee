"""What a sealed update downloads ahead and at go-live, and what a rollback of it downloads."""

from functools import partial

from bench.benchmarks.updates import SUPERTUX, equals, exported, own_files
from bench.harness import Bench, sprout
from bench.servers import nginx
from bench.updating import Studio, traffic_of


def prepare() -> None:
    SUPERTUX.builds()


def run(bench: Bench) -> None:
    old, new = (own_files(bench, build) for build in SUPERTUX.builds())
    studio = Studio(bench)
    game = studio.publish(old, "old")
    with nginx(studio.repo, bench.folder()) as server:
        store, plain, late = (game.install(bench, server.url, kind) for kind in ("--all", "--plain", "--all"))

        def update(step: str, *options: str, at_most: float | None = None) -> None:
            for name, install in (("streamed", store), ("plain", plain)):
                traffic = traffic_of(server, partial(sprout, "update", install, "--all", *options))
                bench.figure(f"{step}, {name}", traffic.size / 1e3, "KB", at_most=at_most)

        studio.publish(new, "new", "--sealed")
        update("ahead", "--ahead")
        studio.change("promote", "new")
        update("at go-live", at_most=20)
        bench.check("both equal the build", equals(new, exported(bench, store)) and equals(new, plain))
        traffic = traffic_of(server, lambda: sprout("update", late, "--all"))
        bench.figure("at go-live, with nothing downloaded ahead", traffic.size / 1e3, "KB")
        studio.change("rollback")
        update("rollback")
