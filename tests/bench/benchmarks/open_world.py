"""The reference game on slow lines: holes and completeness, beside loading whole files."""

import contextlib
import statistics

from bench import meadow
from bench.harness import RESULTS, Bench, progress
from bench.installs import Published
from bench.meadow import Score
from bench.plot import line_chart

RATES = (0, 15, 30, 50, 100)  # KB/s
NO_HOLES_FROM = 15
COMPLETE_FROM = 50
ROUTES = (101, 102, 103)

prepare = meadow.prepare


def walks(bench: Bench, game: Published, routes: tuple[int, ...], *options: str) -> dict[int, list[Score]]:
    """All at once, as each needs little but its own link."""
    with contextlib.ExitStack() as stack:

        def start(rate: int, route: int) -> meadow.Walk:
            return stack.enter_context(meadow.walk(bench, game, rate * 1000, f"--route={route}", *options))

        started = {rate: [start(rate, route) for route in routes] for rate in RATES}
        scores = {rate: [each.score() for each in at_rate] for rate, at_rate in started.items()}
    return scores


def complete(scores: list[Score]) -> list[float]:
    return [100 * score["complete"] for score in scores]


def with_holes(scores: list[Score]) -> float:
    return 100 * sum(score["frames_with_holes"] for score in scores) / sum(score["frames"] for score in scores)


def report(bench: Bench, streamed: dict[int, list[Score]], whole: dict[int, list[Score]]) -> None:
    for rate in RATES:
        for name, scores in (("world streaming", streamed[rate]), ("whole files", whole[rate])):
            each = ", ".join(f"{share:.1f}" for share in complete(scores))
            bench.note(f"{rate} KB/s, {name}: % complete", each)
            bench.figure(f"{rate} KB/s, {name}: frames with a hole", with_holes(scores), "%")
        if rate >= NO_HOLES_FROM:
            bench.check(f"{rate} KB/s: never a hole", with_holes(streamed[rate]) == 0)
        if rate >= COMPLETE_FROM:
            bench.check(f"{rate} KB/s: every route at least 95% complete", min(complete(streamed[rate])) >= 95)
    bench.check("0 KB/s: the control fails", with_holes(streamed[0]) > 0 and max(complete(streamed[0])) < 95)
    series = {
        name: [(float(rate), statistics.mean(complete(scores))) for rate, scores in results.items()]
        for name, results in (("World streaming", streamed), ("Whole files, first come", whole))
    }
    (RESULTS / "open-world.svg").write_text(line_chart(series, "Line, KB/s", "Share of the view that is complete, %"))


def run(bench: Bench) -> None:
    game = meadow.published(bench)
    routes, seconds = (ROUTES[:1], 60) if bench.short else (ROUTES, 300)
    bench.figure("the world", sum(path.stat().st_size for path in game.build.glob("ground/*")) / 1e9, "GB")
    progress(f"walking for {seconds} s, twice")
    streamed = walks(bench, game, routes, f"--seconds={seconds}")
    report(bench, streamed, walks(bench, game, routes, f"--seconds={seconds}", "--whole-files"))
