"""SuperTuxKart loads from the mount about as fast as from plain files."""

import statistics

from bench import supertuxkart
from bench.harness import Bench, Word, sprout
from bench.servers import nginx

prepare = supertuxkart.prepare


def run(bench: Bench) -> None:
    game = supertuxkart.published(bench)
    with nginx(game.repo, bench.folder()) as server:
        complete = game.install(bench, server.url, "--all")
        first = game.install(bench, server.url)

    def load(start: list[Word]) -> float:
        return supertuxkart.race(bench, start, supertuxkart.TRACED_TRACK, finish=False)

    rounds = []
    for _ in range(3 if bench.short else 15):
        (complete / ".sprout/start-steps").unlink(missing_ok=True)
        starts = [supertuxkart.play(complete), supertuxkart.plain(game.build), *map(supertuxkart.play, (complete, first))]
        rounds.append([load(start) for start in starts])
    unplayed, plain, mounted, on_stand_ins = (statistics.median(times) for times in zip(*rounds))
    bench.figure(f"plain files, median of {len(rounds)}", plain, "s")
    bench.figure("the first download, on stand-ins", on_stand_ins, "s")
    for name, seconds in (("a complete install", mounted), ("one that was never played", unplayed)):
        bench.figure(name, seconds, "s")
        bench.figure(f"{name}, over plain files", 100 * (seconds / plain - 1), "%", at_most=10)
    for install in (complete, first):
        sprout("stop", install)
