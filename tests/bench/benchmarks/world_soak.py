"""Memory in the reference game and in sproutd over a sped-up walk of 24 hours."""

import contextlib
import time
from pathlib import Path

from bench import meadow
from bench.harness import Bench, progress, wait_until
from bench.installs import downloader_of, private_memory

SPEED = 250
MOST_GROWTH = 2  # MB, from the walk's second quarter to its last

prepare = meadow.prepare


def children(process: int) -> list[int]:
    return [int(each) for task in Path(f"/proc/{process}/task").iterdir() for each in (task / "children").read_text().split()]


def find_game(launcher: int) -> int | None:
    return next((each for each in children(launcher) if Path(f"/proc/{each}/comm").read_text() == "meadow\n"), None)


def run(bench: Bench) -> None:
    game = meadow.published(bench)
    hours = 2 if bench.short else 24
    progress(f"walking for {hours} hours")
    with meadow.walk(bench, game, None, "--route=106", f"--speed={SPEED}", f"--seconds={hours * 3600}") as walk:
        wait_until(lambda: find_game(walk.process.pid) is not None, "the game to start")
        time.sleep(1)
        processes = {"the game": find_game(walk.process.pid) or 0, "sproutd": downloader_of(walk.install)}
        samples: list[dict[str, int]] = []
        with contextlib.suppress(OSError):
            while walk.process.poll() is None:
                samples.append({name: private_memory(process) for name, process in processes.items()})
                time.sleep(0.5)
        score = walk.score()
    bench.figure("walked", score["seconds"] / 3600, "hours")
    bench.figure("pages and files loaded", int(score["loads"]), "")
    quarter = len(samples) // 4
    for name in processes:
        peaks = [max(each[name] for each in samples[i * quarter : (i + 1) * quarter]) / 1e6 for i in range(4)]
        bench.note(f"{name}: peak private MB in each quarter", ", ".join(f"{peak:.1f}" for peak in peaks))
        bench.figure(f"{name}: growth from the second to the last", peaks[3] - peaks[1], "MB", at_most=MOST_GROWTH)
