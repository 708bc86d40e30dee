"""Failed file calls, power cuts, kills and full disks at every point of each command; and what a resume costs."""

from collections import Counter

from bench.harness import ROOT, Bench, call, need, progress
from faults.escapes import escaped_calls
from faults.games import DEPTH
from faults.mutants import with_small_sync_steps
from faults.resume import Download, fetched_again
from faults.rig import open_rig
from faults.sweep import CUT, KILL, KINDS, Extent

SYNC_FAULTS = [CUT, KILL, "EIO once"]


def prepare() -> None:
    need("libfaketime", "strace")
    call("ninja", "-C", ROOT / "build", "reader")


def run(bench: Bench) -> None:
    cases: Counter[str] = Counter()
    broken = []
    with open_rig() as rig:
        scenarios = rig.scenarios()
        bench.check("strace sees no call get past the seam", not any(list(rig.each(escaped_calls, scenarios))))
        share = 0, 0.03 if bench.short else 1
        downloading = [each for each in scenarios if each.name.startswith(("install,", "update,"))]
        for own, chosen, kinds in (rig, scenarios, KINDS), (with_small_sync_steps(rig), downloading, SYNC_FAULTS):
            for scenario, tally in zip(chosen, own.sweep(chosen, Extent(share, kinds=tuple(kinds)))):
                progress("\n      ".join([f"{scenario.name}: {tally.cases.total()} cases", *tally.broken]))
                cases += tally.cases
                broken += tally.broken
        for kind in KINDS:
            bench.figure(kind, cases[kind], "cases")
        bench.figure("broken promises", len(broken), "", at_most=0)
        if not bench.short:
            faults = sum(cases[kind] for kind in KINDS if kind != KILL)
            bench.check("at least 10,000 faults and 1,000 kills", faults >= 10_000 and cases[KILL] >= 1_000)
        downloads = [Download(mode, 40_000_000, 3 if bench.short else 10) for mode in DEPTH]
        for download, stops in zip(downloads, rig.each(fetched_again, downloads)):
            for kind, sizes in stops.items():
                name = f"{download.mode}: fetched again after a {kind}, most of {len(sizes)}"
                bench.figure(name, max(sizes) / 1e6, "MB", at_most=4)
