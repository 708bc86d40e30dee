"""Each fuzzer for 10 minutes of CPU time, under ASan and UBSan: inputs, CPU time and edges reached."""

from bench.fuzzing import fuzz_all
from bench.harness import ROOT, Bench, call


def prepare() -> None:
    call("bash", ROOT / "scripts/fuzz.sh", "--build")


def run(bench: Bench) -> None:
    seconds = 30 if bench.short else 600
    for outcome in fuzz_all(lambda _: [], seconds):
        bench.check(f"{outcome.name}: no fault in {seconds} s", outcome.clean)
        bench.figure(f"{outcome.name}: inputs", outcome.runs, "")
        bench.figure(f"{outcome.name}: CPU time", round(outcome.cpu_seconds), "s")
        bench.figure(f"{outcome.name}: edges reached", outcome.edges, "")
