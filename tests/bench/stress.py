"""Eight games of eight threads check random reads, during updates, eviction, compaction and kills of sproutd."""

import contextlib
import os
import random
import shutil
import signal
import subprocess
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from bench.harness import Failure, Word, call, size_of
from bench.installs import downloader_of, private_memory

# Half of the data is on-demand, and the quota is too small for it, so that each round evicts.
CONFIG = 'name = "Stress"\nboot_budget = "6MB"\n[[rule]]\nmatch = "data/far/**"\npriority = "on-demand"\n'
FILES = 120
KILLS_A_COMMAND = 2


@dataclass(frozen=True)
class Sample:
    memory: int
    descriptors: int


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    samples: list[dict[str, Sample]] = field(default_factory=list)  # by process, one for each round


class Studio:
    def __init__(self, programs: Path, home: Path, largest: int) -> None:
        self.ops, self.builds, self.repo = programs / "sprout-ops", home / "builds", home / "repo"
        self.key = home / "stress.key"
        self.largest = largest
        self.chance = random.Random(1)
        self.version = 0
        call(self.ops, "keygen", self.key)

    def content(self, number: int) -> bytes:
        """Each file keeps its size and its kind. Noise is stored as it is, and text is compressed."""
        size = 1 + int(self.largest * random.Random(number).random() ** 3)
        return self.chance.randbytes(size) if number % 3 else self.chance.randbytes(size).hex().encode()[:size]

    def publish(self) -> int:
        """Rewrites or edits a tenth of the files. Returns the build's size."""
        old, build = self.builds / str(self.version), self.builds / str(self.version + 1)
        self.version += 1
        for number in range(FILES):
            name = Path("data", "far" if number % 2 else "near", str(number))
            (build / name).parent.mkdir(parents=True, exist_ok=True)
            if old.exists() and self.chance.random() > 0.1:
                os.link(old / name, build / name)
                continue
            new = self.content(number)
            kept = (old / name).read_bytes() if old.exists() and self.chance.random() < 0.5 else new
            (build / name).write_bytes(new[:100] + kept[100:])
        (build / "version").write_text(str(self.version))
        (build / "sprout.toml").write_text(CONFIG)
        options: list[Word] = ["--repo", self.repo, "--version", build.name, "--key", self.key, "--effort", "fast"]
        call(self.ops, "publish", build, *options)
        return size_of(build)


class Stress:
    """One game of each kind stays on the first release. The others move to each new one."""

    def __init__(self, programs: Path, studio: Studio, url: str, install: Path, pause_ms: int) -> None:
        self.sprout, self.studio, self.install = programs / "sprout", studio, install
        self.outcome = Outcome()
        self.started: list[subprocess.Popen[str]] = []
        self.game_command: list[Word] = [programs.parent / "tests/bin/stress"]
        self.pause_ms = pause_ms
        self.quota = f"{studio.publish() * 3 // 4}B"
        call(self.sprout, "install", url, install, "--trust", f"{studio.key}.pub")

    def start(self, *command: Word) -> "subprocess.Popen[str]":
        self.started.append(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))
        return self.started[-1]

    def mount(self) -> tuple["subprocess.Popen[str]", str]:
        (folder := self.install.with_name(f"mount-{len(self.started)}")).mkdir()
        process = self.start(self.sprout, "mount", self.install, folder)
        return process, answer(process)

    def game(self, kind: str, folder: Word) -> "subprocess.Popen[str]":
        return self.start(*self.game_command, kind, folder, self.studio.builds, str(len(self.started)), str(self.pause_ms))

    def segments(self) -> set[Path]:
        return set(self.install.glob(".sprout/store/*.segment"))

    def kill_downloader(self) -> None:
        with contextlib.suppress(Failure, ProcessLookupError):  # it may not be back yet
            os.kill(downloader_of(self.install), signal.SIGKILL)
            self.outcome.counts["kills of sproutd"] += 1

    def command_with_kills(self, kills: int, *arguments: Word) -> None:
        before = self.segments()
        process = self.start(self.sprout, *arguments)
        for _ in range(kills):
            time.sleep(self.studio.chance.random() * 0.3)
            self.kill_downloader()
        finish(process)
        self.outcome.counts["segments rewritten or dropped"] += len(before - self.segments())

    def sample(self, processes: dict[str, int]) -> None:
        with contextlib.suppress(Failure, OSError):
            processes = processes | {"sproutd": downloader_of(self.install)}
            self.outcome.samples.append(
                {name: Sample(private_memory(id), len(os.listdir(f"/proc/{id}/fd"))) for name, id in processes.items()}
            )

    def rounds(self, seconds: float, rest: float) -> None:
        """sproutd is killed only in the first half, so that the second shows whether it grows."""
        (first_mount, first_folder), (mount, folder) = self.mount(), self.mount()
        stayers = [self.game("sdk", self.install), self.game("mount", first_folder)]
        linked = [self.game("sdk", self.install) for _ in range(3)]
        mounted = [self.game("mount", folder) for _ in range(3)]
        watched = {"a game that stays": stayers[0].pid, "a game that moves": linked[0].pid, "the mount": first_mount.pid}
        started = time.monotonic()
        while (elapsed := time.monotonic() - started) < seconds or self.outcome.counts["updates"] < 2:
            kills = KILLS_A_COMMAND if elapsed < seconds / 2 else 0
            self.studio.publish()
            self.command_with_kills(kills, "update", self.install)
            old_mount, (mount, folder) = mount, self.mount()
            for game in linked + mounted:
                print(self.install if game in linked else folder, file=game.stdin, flush=True)
            for game in linked + mounted:
                answer(game)
            old_mount.terminate()
            finish(old_mount)
            self.command_with_kills(kills, "clean", self.install)
            self.command_with_kills(kills, "config", self.install, "quota", self.quota)
            self.outcome.counts["updates"] += 1
            if self.outcome.counts["updates"] % 4:  # so one update in four meets games that never stop missing
                call(self.sprout, "config", self.install, "quota", "none")
            time.sleep(rest)
            self.sample(watched)
        for game in stayers + linked + mounted:
            reads, size = map(int, finish(game).split())
            self.outcome.counts.update({"reads": reads, "bytes checked": size})

    def close(self) -> None:
        for process in reversed(self.started):
            process.terminate()
            process.wait(60)
        self.kill_downloader()
        shutil.rmtree(self.studio.builds)


def answer(process: "subprocess.Popen[str]") -> str:
    assert process.stdout
    if not (line := process.stdout.readline()):
        raise Failure(f"{process.args!r} exited with {process.wait()}")
    return line.rstrip("\n")


def finish(process: "subprocess.Popen[str]") -> str:
    output = process.communicate(timeout=300)[0]
    if process.returncode != 0:
        raise Failure(f"{process.args!r} exited with {process.returncode}")
    return output


def run(programs: Path, studio: Studio, url: str, seconds: float, pause_ms: int) -> Outcome:
    """A wrong byte, a failed read or a failed command raises Failure."""
    with contextlib.closing(Stress(programs, studio, url, studio.repo.with_name("game"), pause_ms)) as stress:
        stress.rounds(seconds, rest=min(seconds / 20, 8))
        return stress.outcome
