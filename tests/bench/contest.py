"""Commands that do one job, run in turn several times, and the medians of what each took."""

import shlex
import statistics
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.harness import BIN, TEST_BIN, Failure, Word, call

MEASURE = TEST_BIN / "measure"


@dataclass(frozen=True)
class Entrant:
    name: str
    steps: Sequence[Sequence[Word]]  # commands, timed together
    reset: Callable[[], object] = lambda: None  # before each run, and not timed
    size: Callable[[], int] = lambda: 0  # the bytes that it made or moved
    check: Callable[[], bool] = lambda: True  # whether its result is right


@dataclass(frozen=True)
class Score:
    wall: float
    cpu: float
    memory: float  # resident, with mapped files
    size: float


def prepare() -> None:
    call("ninja", "-C", BIN.parent, "measure", "disk_limit")


def synced(folder: Path) -> list[Word]:
    """The last step of a peer that does not make its work durable."""
    return ["sync", "--file-system", folder]


def remove(*paths: Path) -> None:
    """On many threads, as a disk that discards takes milliseconds over each file."""
    for path in filter(Path.exists, paths):
        call("sh", "-c", 'find "$0" -type f -print0 | xargs -0 -r -P 32 -n 200 rm -f && rm -rf "$0"', path)


def copy(source: Path, target: Path) -> None:
    remove(target)
    call("cp", "-a", source, target)


def score_once(entrant: Entrant) -> tuple[float, ...]:
    entrant.reset()
    subprocess.run(["sync"], check=True)  # so that nobody pays for another's writes
    script = " && ".join(shlex.join(map(str, step)) for step in entrant.steps)
    wall, cpu, kilobytes = map(float, call(MEASURE, "sh", "-c", script).split())
    if not entrant.check():
        raise Failure(f"the result of {entrant.name} differs from the build")
    return wall, cpu, kilobytes * 1024, entrant.size()


def contest(job: str, entrants: Sequence[Entrant], rounds: int) -> dict[str, Score]:
    """Prints each entrant's medians, and their ratios to the first one's."""
    runs = [[score_once(entrant) for entrant in entrants] for _ in range(rounds)]
    scores = {
        entrant.name: Score(*(statistics.median(column) for column in zip(*own)))
        for entrant, own in zip(entrants, zip(*runs))
    }
    first = scores[entrants[0].name]
    print(f"  {job}, median of {rounds}: wall, CPU, peak memory, bytes")
    for name, score in scores.items():
        cells = [(score.wall, first.wall, "s", 1), (score.cpu, first.cpu, "s", 1)]
        cells += [(score.memory, first.memory, "MB", 10**6), (score.size, first.size, "MB", 10**6)]
        texts = (f"{own / scale:9.3f} {unit} ({own / base:5.2f}x)" for own, base, unit, scale in cells if own and base)
        print(f"    {name:<32}{''.join(texts)}", flush=True)
    return scores
