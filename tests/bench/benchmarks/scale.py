"""Ten times the files, and ten times the bytes: the time and memory of publishing, installing and updating."""

import contextlib
import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from bench import inputs
from bench.contest import remove
from bench.harness import BIN, Bench, Failure, Word, call
from bench.installs import downloader_of, private_memory
from bench.servers import nginx
from bench.updating import Studio

Make = Callable[[int, Bench], Path]
COPY = "cp -r"  # has no target, and shows how much of the growth is the system's
SERIES: dict[str, tuple[Make, int]] = {"files": (inputs.small_files, 100_000), "bytes": (inputs.one_file, 2 * 10**9)}


def prepare() -> None:
    pass


def watch(command: list[Word], install: Path | None = None) -> tuple[float, int]:
    """Its seconds, and the peak private memory of it and the install's sproutd."""
    call("sync")
    peak, downloader, start = 0, 0, time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(Failure, OSError):
                downloader = downloader or (downloader_of(install) if install else 0)
                peak = max(peak, sum(private_memory(each) for each in (process.pid, downloader) if each))
            time.sleep(0.02)
    if process.returncode != 0:
        raise Failure(f"{command} exited with {process.returncode}")
    return time.monotonic() - start, peak


def uncache(*folders: Path) -> None:
    call("sync")
    for path in (path for folder in folders for path in folder.rglob("*") if path.is_file()):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def measure(bench: Bench, make: Make, amount: int, cold: bool = False) -> dict[str, tuple[float, int]]:
    """Each copy goes once it has been used, so that the largest input needs room for two."""
    build, studio, game = make(amount, bench), Studio(bench, "--effort", "fast"), bench.folder() / "game"
    results: dict[str, tuple[float, int]] = {}

    def time_job(job: str, command: list[Word], install: Path | None = None) -> None:
        if cold:
            uncache(build, studio.repo, game)
        results[job] = watch(command, install)

    time_job("publish", studio.command(build, "1"))
    inputs.edit(build)
    time_job("next publish", studio.command(build, "2"))
    if make is inputs.small_files:
        time_job(COPY, ["cp", "-r", build, game])
    remove(build, game)
    with nginx(studio.repo, bench.folder()) as server:
        install: list[Word] = [BIN / "sprout", "install", server.url, game, "--trust", studio.repo.parent / "key.pub"]
        for name, kind in (("store", "--all"), ("plain", "--plain")):
            studio.change("promote", "1")
            time_job(f"{name} install", [*install, kind], game)
            studio.change("promote", "2")
            time_job(f"{name} update", [BIN / "sprout", "update", game, "--all"], game)
            remove(game)
        if make is inputs.one_file:  # the first install also paid for the server's reading of the repo
            studio.change("promote", "1")
            time_job("store install again", [*install, "--all"], game)
            remove(game)
    remove(studio.repo)
    return results


def run(bench: Bench) -> None:
    for unit in [bench.options.scale] if bench.options.scale else SERIES:
        make, fewer = SERIES[unit]
        amounts = (fewer // 10, fewer) if bench.short else (fewer, fewer * 10)
        small, large = (measure(bench, make, amount) for amount in amounts)
        # The larger file and its repo may not fit in memory, and then part of the growth is the cache's.
        cold = measure(bench, make, amounts[0], cold=True) if unit == "bytes" else {}
        for job, (seconds, memory) in large.items():
            bench.note(f"{job}: {amounts[0]:,} and {amounts[1]:,} {unit}", f"{small[job][0]:.1f} s, {seconds:.1f} s")
            bench.figure(f"{job}: growth", seconds / small[job][0], "times", None if job == COPY else 12)
            if cold:
                bench.figure(f"{job}: growth over the smaller one, read from disk", seconds / cold[job][0], "times")
            bench.figure(f"{job}: peak private memory", memory / 1e6, "MB", None if "publish" in job or job == COPY else 150)
