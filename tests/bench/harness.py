"""What every benchmark uses: programs, scratch folders and the printing of figures."""

import argparse
import contextlib
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / "build/bin"
TEST_BIN = ROOT / "build/tests/bin"
RESULTS = ROOT / "build/bench"
LOG = RESULTS / "programs.log"  # what the programs in the background print
CACHE = Path(os.environ.get("SPROUT_CACHE", Path.home() / ".cache/sprout"))

Word = str | Path


class Failure(Exception):
    """A benchmark could not be carried out."""


def call(*command: Word) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        output = (done.stdout + done.stderr)[-2000:]
        raise Failure(f"{shlex.join(map(str, command))} exited with {done.returncode}:\n{output}")
    return done.stdout


def sprout(*arguments: Word) -> str:
    return call(BIN / "sprout", *arguments)


def sprout_ops(*arguments: Word) -> str:
    return call(BIN / "sprout-ops", *arguments)


def need(*packages: str) -> None:
    call("bash", "-c", '. "$0" && need "$@"', ROOT / "scripts/common.sh", *packages)


def package(suite: str, name: str) -> Path:
    """The files of a Debian package, NAME or NAME=VERSION. The first call must be in prepare(). Never change them."""
    return Path(call("bash", ROOT / "scripts/fetch_package.sh", suite, name).strip())


def size_of(path: Path) -> int:
    """The bytes of a file, or of the files below a folder."""
    return sum(each.stat().st_size for each in (path, *path.rglob("*")) if each.is_file())


@contextlib.contextmanager
def running(*command: Word) -> Iterator["subprocess.Popen[str]"]:
    RESULTS.mkdir(parents=True, exist_ok=True)
    with LOG.open("a") as log, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait_until(condition: Callable[[], bool], what: str, limit: float = 60, pause: float = 0.05) -> None:
    deadline = time.monotonic() + limit
    while not condition():
        if time.monotonic() > deadline:
            raise Failure(f"waited {limit:.0f} s in vain for {what}; see {LOG}")
        time.sleep(pause)


def progress(text: str) -> None:
    print(f"  ... {text}", file=sys.stderr, flush=True)


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.work: Path = options.work.resolve()  # for what several benchmarks share
        self.short: bool = options.short
        self.missed: list[str] = []
        self._scope = contextlib.ExitStack()
        self.work.mkdir(parents=True, exist_ok=True)
        RESULTS.mkdir(parents=True, exist_ok=True)
        LOG.write_text("")

    def scope(self) -> contextlib.ExitStack:
        return self._scope

    def folder(self) -> Path:
        """An empty folder that is removed when this benchmark ends."""
        return Path(self._scope.enter_context(tempfile.TemporaryDirectory(dir=self.work)))

    def note(self, name: str, value: object) -> None:
        print(f"  {name:<58}{value!s:>14}", flush=True)

    def figure(self, name: str, value: float, unit: str, at_most: float | None = None) -> None:
        digits = 0 if isinstance(value, int) else 2
        text = f"{value:,.{digits}f} {unit}".strip()
        if at_most is None:
            self.note(name, text)
        else:
            self._judge(name, text, f"at most {at_most:g} {unit}", value <= at_most)

    def check(self, name: str, holds: bool) -> None:
        self._judge(name, "yes" if holds else "no", "yes", holds)

    def _judge(self, name: str, value: str, target: str, met: bool) -> None:
        print(f"  {name:<58}{value:>14}   target: {target:<19}{'met' if met else 'MISSED'}", flush=True)
        if not met:
            self.missed.append(name)
