"""SuperTuxKart loads from the mount about as fast as from plain files."""

from bench import supertuxkart
from bench.harness import Bench, sprout
from bench.servers import nginx

prepare = supertuxkart.prepare


def run(bench: Bench) -> None:
    game = supertuxkart.published(bench)
    with nginx(game.repo, bench.folder()) as server:
        complete = game.install(bench, server.url, "--all")
        first = game.install(bench, server.url)
    starts = [supertuxkart.plain(game.build), supertuxkart.play(complete), supertuxkart.play(first)]
    rounds = [
        [supertuxkart.race(bench, start, supertuxkart.TRACED_TRACK, finish=False) for start in starts]
        for _ in range(2 if bench.short else 5)
    ]
    plain, mounted, on_stand_ins = (min(times) for times in zip(*rounds))
    bench.figure(f"plain files, best of {len(rounds)}", plain, "s")
    bench.figure("the first download, on stand-ins", on_stand_ins, "s")
    bench.figure("a complete install", mounted, "s")
    bench.figure("a complete install, over plain files", 100 * (mounted / plain - 1), "%", at_most=10)
    for install in (complete, first):
        sprout("stop", install)
