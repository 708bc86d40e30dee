"""Changing 1 MB inside one huge file: the download, the disk space and the memory that it takes."""

import contextlib
import random
import shutil
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from bench.harness import BIN, Bench, Failure, Word, call, need, progress
from bench.installs import downloader_of, private_memory
from bench.servers import Server, nginx
from bench.updating import Studio, traffic_of

MB = 1_000_000
NAME = "archive.pak"


def prepare() -> None:
    need("time")


def write_noise(file: Path, megabytes: int) -> None:
    chance = random.Random(1)
    with file.open("wb") as out:
        for _ in range(megabytes):
            out.write(chance.randbytes(MB))


def overwrite(file: Path) -> None:
    with file.open("r+b") as out:
        out.seek(file.stat().st_size // 2)
        out.write(random.Random(2).randbytes(MB))


def insert(file: Path) -> None:
    """Near the start, so that nearly everything shifts."""
    shifted = file.with_suffix(".new")
    with file.open("rb") as old, shifted.open("wb") as out:
        out.write(old.read(50 * MB) + random.Random(3).randbytes(MB))
        shutil.copyfileobj(old, out)
    shifted.replace(file)


def peak_memory(bench: Bench, *command: Word) -> int:
    report = bench.folder() / "memory"
    call("/usr/bin/time", "-f", "%M", "-o", report, *command)
    return 1024 * int(report.read_text())


def disk_use(folder: Path) -> int:
    blocks = {}
    for path in folder.rglob("*"):
        with contextlib.suppress(FileNotFoundError):
            status = path.lstat()
            blocks[status.st_ino] = status.st_blocks
    return 512 * sum(blocks.values())


@dataclass
class Peaks:
    """Sampled, but for the launcher's memory."""

    extra_disk: int = 0
    downloader: int = 0
    launcher: int = 0

    def watch_update(self, bench: Bench, install: Path) -> None:
        before = disk_use(install)
        with ThreadPoolExecutor() as pool:
            update = pool.submit(peak_memory, bench, BIN / "sprout", "update", install, "--all")
            done = False
            while not done:
                done = bool(wait([update], timeout=0.005).done)
                self.extra_disk = max(self.extra_disk, disk_use(install) - before)
                with contextlib.suppress(Failure, OSError):
                    self.downloader = max(self.downloader, private_memory(downloader_of(install)))
            self.launcher = update.result()


def update(bench: Bench, name: str, server: Server, install: Path, max_disk: float | None) -> None:
    peaks = Peaks()
    traffic = traffic_of(server, lambda: peaks.watch_update(bench, install))
    bench.figure(f"{name}: download", traffic.size / MB, "MB", at_most=2)
    bench.figure(f"{name}: peak extra disk", peaks.extra_disk / MB, "MB", at_most=max_disk)
    bench.figure(f"{name}: client's peak private memory", (peaks.downloader + peaks.launcher) / MB, "MB", at_most=100)


def holds(file: Path, store: Path, plain: Path) -> bool:
    script = '"$0" cat "$1" "$2" | cmp - "$3" && cmp "$4/$2" "$3" && echo same || true'
    return call("sh", "-c", script, BIN / "sprout", store, NAME, file, plain) == "same\n"


def run(bench: Bench) -> None:
    file = bench.folder() / NAME
    bench.figure("size of the file", bench.options.huge_file_gb, "GB")
    progress("writing, publishing and installing it")
    write_noise(file, round(1000 * bench.options.huge_file_gb))
    studio = Studio(bench)
    game = studio.publish(file.parent, "first")
    with nginx(studio.repo, bench.folder()) as server:
        store, plain = (game.install(bench, server.url, kind) for kind in ("--all", "--plain"))
        for name, change in (("overwritten", overwrite), ("inserted", insert)):
            change(file)
            memory = peak_memory(bench, *studio.command(file.parent, name))
            bench.figure(f"{name}: publisher's peak memory", memory / MB, "MB", at_most=500)
            update(bench, f"{name}, store", server, store, 50)
            # A plain file whose bytes moved has to be written anew.
            update(bench, f"{name}, plain", server, plain, 50 if change is overwrite else None)
            bench.check(f"{name}: both equal the build", holds(file, store, plain))
