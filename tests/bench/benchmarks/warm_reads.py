"""Every way to read a complete install, beside loose files and PhysicsFS."""

import os
import statistics
import subprocess
import time
from collections import defaultdict
from pathlib import Path

from bench import inputs
from bench.harness import BIN, TEST_BIN, Bench, Failure, Word, call, need, sprout
from bench.installs import mounted
from bench.servers import nginx
from bench.updating import Studio

# Each row is a job, the names that warm_reads.cpp has for Sprout's way and for another, and Sprout's target lead.
Row = tuple[str, str, str, float | None]
ROWS: dict[str, list[Row]] = {
    "small": [
        ("open, read and close, beside the OS", "read", "loose-read", 2),
        ("beside PhysicsFS on a stored zip", "read", "stored", 2),
        ("a view, beside the OS's read", "view", "loose-read", None),
        ("16 bytes at a time, beside the OS", "fields", "loose-fields", None),
        ("the loader, beside the OS's read", "loader", "loose-read", None),
        ("the PhysicsFS adapter, beside a stored zip", "physfs", "stored", None),
        ("the SDL adapter, beside SDL's files", "sdl", "loose-sdl", None),
        ("two threads, beside the OS", "threads", "loose-threads", None),
        ("stat, beside the OS", "stat", "loose-stat", None),
        ("stat of no file, beside the OS", "absent", "loose-absent", None),
    ],
    "all": [
        ("open, read and close, beside a deflated zip", "read", "deflated", 8),
        ("beside the OS", "read", "loose-read", None),
        ("beside the checksum with zstd or a copy alone", "read", "limit", None),
        ("4 KB at a time, beside the OS", "pieces", "loose-pieces", None),
        ("the loader, beside the OS's read", "loader", "loose-read", None),
        ("two threads, beside the OS", "threads", "loose-threads", None),
    ],
    "folders": [("list, beside the OS", "list", "loose-list", None)],
}
ROUNDS = 3


def prepare() -> None:
    need("zip")
    inputs.prepare()
    call("ninja", "-C", BIN.parent, "warm_reads")


def compare(bench: Bench, job: str, own: float, other: float, unit: str, lead: float | None = None) -> None:
    bench.note(job, f"{own:,.2f} and {other:,.2f} {unit}, {other / own:.2f}x")
    if lead:
        bench.figure("Sprout, as a share of that", own / other, "", at_most=1 / lead)


def measure_sdk(bench: Bench, build: Path, install: Path) -> None:
    zips = {bench.folder() / "stored.zip": "-0", bench.folder() / "deflated.zip": "-6"}
    for archive, level in zips.items():
        call("env", "-C", build, "zip", "-qry", level, archive, ".")
    for files, rows in ROWS.items():
        trials = dict.fromkeys(f"{files}/{way}" for _, own, other, _ in rows for way in (own, other))
        lines = call(TEST_BIN / "warm_reads", build, install, *zips, *trials).splitlines()
        count, size = map(int, lines[0].split()[1:3])
        if count == 0:
            continue
        times = defaultdict(list)
        for trial, _, _, seconds in map(str.split, lines):
            if float(seconds) < 0:
                raise Failure(f"{trial} did not find the build's sizes")
            times[trial].append(float(seconds) * 1e6 / count)
        print(f"  {files}: {count:,}" + ("" if files == "folders" else f" files of {size / 1e6:,.1f} MB"))
        median = {trial: statistics.median(each) for trial, each in times.items()}
        for job, own, other, lead in rows:
            compare(bench, job, median[f"{files}/{own}"], median[f"{files}/{other}"], "µs each", lead)


def milliseconds(*command: Word) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - start) * 1000


def measure_commands(bench: Bench, build: Path, install: Path) -> None:
    files = (path for path in build.rglob("*") if path.is_file() and not path.is_symlink())
    largest = max(files, key=os.path.getsize).relative_to(build)
    times = defaultdict(list)

    def read_all(folder: Path) -> float:
        return milliseconds("find", folder, "-type", "f", "-exec", "cat", "{}", "+")

    for _ in range(ROUNDS):
        times["all"].append(read_all(build))
        times["largest"].append(milliseconds("cat", build / largest))
        times["sprout cat"].append(milliseconds(BIN / "sprout", "cat", install, largest))
        with mounted(bench, install) as folder:
            times["mounted largest"].append(milliseconds("cat", folder / largest))
        with mounted(bench, install) as folder:
            times["mounted all"].append(read_all(folder))
            times["mounted again"].append(read_all(folder))
    median = {name: statistics.median(each) for name, each in times.items()}
    print(f"  beside cat of loose files, of which the largest has {(build / largest).stat().st_size / 1e6:,.1f} MB")
    compare(bench, "sprout cat of the largest", median["sprout cat"], median["largest"], "ms")
    compare(bench, "the largest, on a new mount", median["mounted largest"], median["largest"], "ms")
    compare(bench, "all, on a new mount", median["mounted all"], median["all"], "ms")
    compare(bench, "all, a second time", median["mounted again"], median["all"], "ms")


def run(bench: Bench) -> None:
    for name in bench.options.inputs:
        with bench.scope():
            print(f"  {name}: Sprout's time, the other's, and Sprout's lead")
            build = inputs.MAKERS[name](bench)[0]
            game = Studio(bench).publish(build, "1")
            with nginx(game.repo, bench.folder()) as server:
                install = game.install(bench, server.url, "--all")
            measure_sdk(bench, build, install)
            measure_commands(bench, build, install)
            sprout("stop", install)
