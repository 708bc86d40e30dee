"""Publishers that race each other and gc, or are killed, on a folder or a bucket."""

import json
import os
import random
import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.harness import Failure, Word

FILES = 12
PUBLISHERS = 6


@dataclass
class Ops:
    program: Sequence[Word]
    repo: str
    home: Path  # holds the builds and the key
    environment: dict[str, str]
    file_size: int

    def __post_init__(self) -> None:
        subprocess.run([*self.program, "keygen", self.home / "racing.key"], check=True, capture_output=True)

    def start(self, *arguments: Word) -> "subprocess.Popen[str]":
        command = [*self.program, *arguments, "--repo", self.repo, "--json"]
        pipe = subprocess.PIPE
        return subprocess.Popen(command, env=os.environ | self.environment, stdout=pipe, stderr=pipe, text=True)

    def run(self, *arguments: Word) -> Any:
        process = self.start(*arguments)
        output, errors = process.communicate()
        if process.returncode != 0:
            raise Failure(f"{arguments[0]} exited with {process.returncode}: {errors}")
        return json.loads(output)

    def publishing(self, version: str) -> list[Word]:
        """Each file has three forms, so a build often holds again what gc is about to remove."""
        build = self.home / "builds" / version
        build.mkdir(parents=True, exist_ok=True)
        chance = random.Random(version)
        for number in range(FILES):
            form = random.Random(f"{number} {chance.randrange(3)}")
            (build / str(number)).write_bytes(form.randbytes(self.file_size))
        return ["publish", build, "--version", version, "--key", self.home / "racing.key", "--effort", "fast"]

    def collect(self) -> Any:
        return self.run("gc", "--keep", "0s")


def race(ops: Ops, name: str) -> list[int]:
    """Six publish at once, while gc and verify run over and over. Returns the sequence numbers that they got."""
    commands = [ops.publishing(f"{name}-{number}") for number in range(PUBLISHERS)]
    with ThreadPoolExecutor(PUBLISHERS) as pool:
        publishers = [pool.submit(ops.run, *command) for command in commands]
        while not all(each.done() for each in publishers):
            ops.collect()
            ops.run("verify")
    ops.run("verify")
    return sorted(each.result()["channel"]["sequence"] for each in publishers)


def kill_at_random(ops: Ops, times: int) -> int:
    """Verifies the repo after each kill and a gc, and after a rerun. Returns how many died before they had finished."""
    command = ops.publishing("timed")
    started = time.monotonic()
    ops.run(*command)
    length = time.monotonic() - started
    chance = random.Random(1)
    killed = 0
    for number in range(times):
        command = ops.publishing(f"killed-{number}")
        publisher = ops.start(*command)
        time.sleep(length * (number + chance.random()) / times)
        publisher.kill()
        publisher.communicate()
        killed += publisher.returncode != 0
        ops.collect()
        ops.run("verify")
        if number % 2 == 1 or number == times - 1:
            ops.run(*command)
    ops.run("verify")
    return killed
