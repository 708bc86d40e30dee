"""Bugs to put into sproutd, each of which the sweep must catch."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from bench.harness import ROOT, Failure, call
from faults.rig import Rig
from faults.scenarios import Scenario
from faults.seam import BIN
from faults.sweep import CUT, Extent

GARBLED = "garbled download"


@dataclass(frozen=True)
class Mutant:
    name: str
    source: str
    pattern: str
    replacement: str
    scenario: str
    kind: str = CUT


MUTANTS = [
    Mutant("the sync before a document's rename", "core/files.cpp", r"file\.sync\(\);", "", "update, plain"),
    Mutant("the sync after a document's rename", "core/files.cpp", r"os::sync_folder\(folder\);", "", "update, plain"),
    # Not on an install, whose real files are synced with the whole disk.
    Mutant("the sync of segments", "downloader/store/store.cpp", r"file->sync\(\);", ";", "compaction, store"),
    Mutant(
        "the sync of staged files",
        "downloader/apply/staging.cpp",
        r"sync_each\(.*\);",
        "",
        "update, plain",
    ),
    Mutant(
        "the sync of placed files",
        "downloader/apply/switching.cpp",
        r"sync_paths\(site_, journal_.*\);",
        "",
        "update, plain",
    ),
    Mutant(
        "the hash check of downloads",
        "downloader/fetch/intake.cpp",
        r"!= chunk\.hash\) \{",
        "!= chunk.hash && false) {",
        "install, plain",
        GARBLED,
    ),
    Mutant(
        "the hash check of staged bytes",
        "downloader/apply/staging.cpp",
        r"&& sha256\(bytes\) == chunk\.hash",
        "",
        "install, plain",
    ),
    Mutant(
        "dropping staged files from the cache",
        "downloader/apply/staging.cpp",
        r"os::forget_cached\(staged\);",
        "",
        "install, plain",
        "EIO for good",
    ),
    Mutant(
        "the check of what is copied from the old files",
        "downloader/apply/local_chunks.cpp",
        r"found\[k\] != chunks\[lacking\[k\]\]\.hash",
        "false",
        "update from rotten files, plain",
    ),
]


def variant(changes: Mapping[str, tuple[str, str]], folder: Path) -> Path:
    """A sproutd in which each of these files has a pattern replaced. They are linked ahead of the build's libraries."""
    commands = call("ninja", "-C", BIN.parent, "-t", "commands", "sproutd").splitlines()
    objects = []
    for name, (pattern, replacement) in changes.items():
        text, count = re.subn(pattern, replacement, (ROOT / name).read_text())
        if count != 1:
            raise Failure(f"{name} has {count} places for {pattern}; correct tests/faults/mutants.py")
        (source := folder / Path(name).name).write_text(text)
        objects.append(source.with_suffix(".o"))
        words = shlex.split(next(line for line in commands if line.endswith(f"/{name}")))
        call("env", "-C", BIN.parent, *words[: words.index("-MD")], "-O0", "-w", "-c", source, "-o", objects[-1])
    words = shlex.split(commands[-1].split("&&")[1])
    words[words.index("-o") + 1] = str(program := folder / "sproutd")
    call("env", "-C", BIN.parent, words[0], *objects, *words[1:])
    return program


def with_small_sync_steps(rig: Rig) -> Rig:
    """Its sproutd syncs in the middle of a tiny game's download, as the real one does in a large game's."""
    steps = "kMostUnsynced = 6000, kSyncStep = 2000, kStagedWriteStep = 8000"
    change = '#include "downloader/store/sync_step.hpp"', f"namespace sprout::downloader {{ constexpr uint64_t {steps}; }}"
    users = "downloader/store/store.cpp", "downloader/store/unsynced.cpp", "downloader/apply/staged_syncs.cpp"
    return replace(rig, daemon=variant(dict.fromkeys(users, change), rig.folder))


def catch(rig: Rig, scenarios: list[Scenario], mutant: Mutant) -> str | None:
    """The first promise that the mutant breaks."""
    (scenario,) = (each for each in scenarios if each.name == mutant.scenario)
    mutated = replace(rig, daemon=variant({mutant.source: (mutant.pattern, mutant.replacement)}, rig.folder))
    (tally,) = mutated.sweep([scenario], Extent(kinds=(mutant.kind,), most_broken=1))
    return next(iter(tally.broken), None)
