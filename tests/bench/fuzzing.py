"""Runs the fuzzers of tests/fuzz. As a program, it is the short pass."""

import math
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench.harness import ROOT

BUILD = ROOT / "build/fuzz"
NAMES = sorted(source.stem.removesuffix("_fuzzer") for source in (ROOT / "tests/fuzz").glob("*_fuzzer.cpp"))
# An input that takes more memory or time than this is a fault.
BOUNDS = ["-malloc_limit_mb=300", "-rss_limit_mb=3000", "-timeout=60", "-max_len=32000", "-print_funcs=0"]
SHORT_RUNS = {name: 2000 if name == "transform" else 6000 for name in NAMES}


@dataclass(frozen=True)
class Outcome:
    name: str
    clean: bool
    runs: int
    cpu_seconds: float
    edges: int  # that were reached
    log: str


def last_number(pattern: str, log: str) -> int:
    return int([0, *re.findall(pattern, log)][-1])


def cpu_seconds_of(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def fuzz(name: str, options: list[str], cpu_seconds: float) -> Outcome:
    """The limit is in CPU time, so that a busy machine shortens no run. An input that fails is kept in build/fuzz."""
    # Some write and sync a file for each input.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        corpus, report = Path(scratch, "corpus"), Path(scratch, "report")
        corpus.mkdir()
        command = [f"{BUILD}/bin/{name}_fuzzer", str(corpus), *BOUNDS, f"-artifact_prefix={BUILD}/{name}-", *options]
        environment = os.environ | {"TMPDIR": scratch, "UBSAN_OPTIONS": "print_stacktrace=1"}
        spent = 0.0
        with report.open("w") as file, subprocess.Popen(command, stderr=file, env=environment) as fuzzer:
            while fuzzer.poll() is None:
                if (spent := cpu_seconds_of(fuzzer.pid)) >= cpu_seconds:
                    fuzzer.send_signal(signal.SIGUSR1)  # asks it to finish
                time.sleep(0.2)
        log = report.read_text(errors="replace")
    runs, edges = last_number(r"(?m)^#(\d+)\t", log), last_number(r"cov: (\d+)", log)
    return Outcome(name, fuzzer.returncode == 0, runs, spent, edges, log)


def fuzz_all(options: Callable[[str], list[str]], cpu_seconds: float = math.inf) -> Iterator[Outcome]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for outcome in pool.map(lambda name: fuzz(name, options(name), cpu_seconds), NAMES):
            if not outcome.clean:
                print(outcome.log[-8000:], file=sys.stderr)
            yield outcome


def main() -> int:
    failed = False
    for outcome in fuzz_all(lambda name: ["-seed=1", f"-runs={SHORT_RUNS[name]}", "-reload=0"]):
        verdict = "passed" if outcome.clean else "FAILED"
        print(f"{outcome.name}: {verdict}, {outcome.runs} inputs, {outcome.edges} edges, {outcome.cpu_seconds:.1f} s")
        failed |= not outcome.clean
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
