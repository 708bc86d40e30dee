"""The reference game's first download, its time in the SDK, pacing over a border, and teleports."""

from bench import meadow, program_size
from bench.harness import Bench

prepare = meadow.prepare


def run(bench: Bench) -> None:
    game = meadow.published(bench)
    seconds = f"--seconds={40 if bench.short else 120}"
    with (
        meadow.walk(bench, game, 30_000, "--route=104", seconds) as slow,
        meadow.walk(bench, game, 100_000, "--pace", seconds) as pacing,
        meadow.walk(bench, game, 100_000, "--route=105", "--teleport-every=7", seconds) as jumping,
    ):
        bench.figure("time in the SDK at 30 KB/s, 99.9% of frames", slow.score()["sdk_ms_999"], "ms", at_most=1)
        bench.figure("pages and files loaded twice while pacing", int(pacing.score()["repeated_loads"]), "", at_most=0)
        jumps = jumping.score()
        bench.check("the overview is there in every frame", jumps["frames_without_overview"] == 0)
        bench.figure("from a teleport to the last hole, worst", jumps["slowest_teleport"], "s", at_most=2)
        first_download = slow.installed_bytes + program_size.in_installer(bench, game.repo)
        bench.figure("the install, with Sprout's programs", first_download / 1e6, "MB", at_most=30)
