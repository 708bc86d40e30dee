"""Whether the fault sweep fails when a sync or a hash check is taken out of sproutd."""

from bench.benchmarks import faults
from bench.harness import Bench, progress
from faults.mutants import MUTANTS, catch
from faults.rig import open_rig


def prepare() -> None:
    faults.prepare()


def run(bench: Bench) -> None:
    with open_rig() as rig:
        scenarios = rig.scenarios()
        for mutant in MUTANTS:
            caught = catch(rig, scenarios, mutant)
            bench.check(f"caught without {mutant.name}", caught is not None)
            progress(caught or "no promise was broken")
