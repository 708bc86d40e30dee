"""Measures Sprout on real games, and prints each figure beside its target. Fails if a target is missed."""

import argparse
import importlib
import os
import pkgutil
import subprocess
import sys
import tempfile
from pathlib import Path
from types import ModuleType

from bench import benchmarks, inputs
from bench.harness import CACHE, Bench, Failure, call


def discover() -> dict[str, ModuleType]:
    names = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    return {name.replace("_", "-"): importlib.import_module(f"bench.benchmarks.{name}") for name in names}


def summary(module: ModuleType) -> str:
    return str(module.__doc__).splitlines()[0]


def parse(known: dict[str, ModuleType]) -> argparse.Namespace:
    listing = "benchmarks:\n" + "".join(f"  {name:<16}{summary(module)}\n" for name, module in known.items())
    parser = argparse.ArgumentParser(
        "./run bench", description=__doc__, epilog=listing, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="the benchmarks to run; all by default")
    parser.add_argument("--short", action="store_true", help="take fewer samples and leave out slow peers")
    parser.add_argument("--work", type=Path, help="keep builds and repos in this folder, and reuse those it holds")
    parser.add_argument("--hdiffz", type=Path, metavar="PATH", help="HDiffPatch's program, to compare patches with")
    parser.add_argument("--longtail", type=Path, metavar="PATH", help="Longtail's program, to compare speed with")
    parser.add_argument("--inputs", nargs="+", choices=inputs.MAKERS, default=inputs.USUAL, help="the builds to time")
    parser.add_argument("--scale", choices=("files", "bytes"), help="the one series for scale to run")
    parser.add_argument("--huge-file-gb", type=float, default=8.0, metavar="N", help="the size for huge-file")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    for name in set(arguments.names) - set(known):
        parser.error(f"there is no benchmark '{name}'; choose from {', '.join(known)}")
    return arguments


def run_isolated(work: Path) -> int:
    """Runs this program again in namespaces of its own: no game can call home, and no process or mount outlives it."""
    user = [] if os.getuid() == 0 else ["--map-root-user"]
    unshare = ["unshare", *user, "--net", "--pid", "--mount-proc", "--kill-child"]
    reaper = ["sh", "-c", '"$@"; exit', "sh"]  # the first process must collect orphans, such as sproutd
    again = [sys.executable, "-m", "bench", *sys.argv[1:], "--isolated", "--work", str(work)]
    return subprocess.run([*unshare, *reaper, *again], check=False).returncode


def measure(chosen: dict[str, ModuleType], bench: Bench) -> int:
    call("ip", "link", "set", "lo", "up")
    for name, module in chosen.items():
        print(f"\n{name}: {summary(module)}", flush=True)
        try:
            with bench.scope():
                module.run(bench)
        except Failure as failure:
            print(f"  failed: {failure}", flush=True)
            bench.missed.append(name)
    print(f"\nMissed: {'; '.join(bench.missed)}" if bench.missed else "\nEvery target was met")
    return 1 if bench.missed else 0


def main() -> int:
    known = discover()
    arguments = parse(known)
    chosen = {name: known[name] for name in arguments.names or known}
    if arguments.isolated:
        return measure(chosen, Bench(arguments))
    for module in chosen.values():
        module.prepare()
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="bench-", dir=CACHE) as scratch:
        return run_isolated(arguments.work or Path(scratch))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Failure as error:
        sys.exit(f"error: {error}")
