"""Runs a program and all that it starts under the library in seam/, whose header has the other half of these types."""

import contextlib
import ctypes
import enum
import os
import signal
import struct
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import NamedTuple, NoReturn

from bench.harness import BIN as BUILT
from bench.harness import CACHE, Word

BIN = Path(os.environ.get("SPROUT_BIN", BUILT)).resolve()
TEST_BIN = BIN.parent / "tests/bin"
LIBRARY = TEST_BIN / "libfault_seam.so"
UNCACHED = "uncached"  # a folder of what files hold once they are dropped from the cache, by inode
PLAN = struct.Struct("=QIIiIII24x")
RECORD = struct.Struct("=IIQQqII")
TIME_LIMIT = 120
PR_SET_CHILD_SUBREAPER = 36


class Broken(Exception):
    """A promise was not kept."""


class Trait(enum.IntFlag):
    READS = 1
    CHANGES = 2
    ALLOCATES = 4
    WRITES = 8
    SYNCS = 16
    RECEIVES = 32


Harm = enum.IntEnum("Harm", "NONE ERROR SHORT_WRITE KILL_CALLER KILL_COMMAND GARBLE", start=0)
Op = enum.IntEnum(
    "Op", "CALL HARMED CREATE RENAME REMOVE WRITE RESIZE MODE SYNC SYNC_ALL FAILED_SYNC MAP EVICT RECEIVE", start=0
)


@dataclass(frozen=True)
class Plan:
    at: int = 0
    traits: int = 0
    harm: Harm = Harm.NONE
    error: int = 0
    lasting: bool = False
    kill_delay_us: int = 0
    sync_time_us: int = 0


CENSUS = Plan(traits=Trait.READS | Trait.CHANGES | Trait.RECEIVES)


class Record(NamedTuple):
    op: int
    mode: int
    id: int
    number: int
    modified: int
    path: str
    data: bytes


@dataclass(frozen=True)
class Run:
    code: int
    output: str
    errors: str
    signals: list[int]  # that ended any of its processes
    records: list[Record]

    def count(self, traits: int) -> int:
        return sum(record.op == Op.CALL and record.mode & traits != 0 for record in self.records)

    def harmed(self) -> Record | None:
        return next((record for record in self.records if record.op == Op.HARMED), None)

    def received(self) -> int:
        return sum(record.number for record in self.records if record.op == Op.RECEIVE)


def decode(log: bytes) -> list[Record]:
    records = []
    at = PLAN.size
    while at < len(log):
        op, mode, identity, number, modified, text_size, data_size = RECORD.unpack_from(log, at)
        middle = at + RECORD.size + text_size
        path, at = log[at + RECORD.size : middle].decode(), middle + data_size
        records.append(Record(op, mode, identity, number, modified, path, log[middle:at]))
    return records


def give_up(*_: object) -> NoReturn:
    raise Broken(f"it was still running after {TIME_LIMIT} s")


def wait_for_all(first: int, log: Path) -> dict[int, int]:
    """The exit code of each child, orphans such as sproutd included."""
    codes = {}
    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(TIME_LIMIT)
    try:
        # Its id is withdrawn from the plan before it can become another process's.
        os.waitid(os.P_PID, first, os.WEXITED | os.WNOWAIT)
        with log.open("r+b") as plan:
            os.pwrite(plan.fileno(), struct.pack("=q", -1), PLAN.size - 8)
        with contextlib.suppress(ChildProcessError):
            while True:
                child, status = os.wait()
                codes[child] = os.waitstatus_to_exitcode(status)
    finally:
        signal.alarm(0)
        while children := Path(f"/proc/self/task/{os.getpid()}/children").read_text().split():
            os.kill(int(children[0]), signal.SIGKILL)
            os.waitpid(int(children[0]), 0)
    return codes


class Seam:
    """Watches `folder`/disk. It reaps every child of this process, so it needs a process of its own."""

    def __init__(self, folder: Path, environment: dict[str, str]) -> None:
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        self.folder = folder
        self.root = folder / "disk"
        self.root.mkdir(parents=True, exist_ok=True)
        self.environment = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()} | {
            "LD_PRELOAD": str(LIBRARY),
            "SEAM_ROOT": str(self.root),
            "SEAM_UNCACHED": str(self.root.with_name(UNCACHED)),
            "SEAM_LOG": str(folder / "log"),
            "HOME": str(folder),
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
            # These two halve the time that a program takes to start. The first has the libcurl that players get.
            "LD_LIBRARY_PATH": str(CACHE / "carried"),
            "OPENSSL_CONF": os.devnull,
            **environment,
        }

    def run(self, command: list[Word], plan: Plan = Plan(), environment: dict[str, str] | None = None) -> Run:
        log, output, errors = (self.folder / name for name in ("log", "output", "errors"))
        log.write_bytes(PLAN.pack(*astuple(plan)))
        anew = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
        streams = [(0, os.devnull, os.O_RDONLY), (1, output, anew), (2, errors, anew)]
        actions = [(os.POSIX_SPAWN_OPEN, fd, path, flags, 0o644) for fd, path, flags in streams]
        variables = self.environment | (environment or {})
        first = os.posix_spawnp(command[0], tuple(command), variables, file_actions=actions)
        codes = wait_for_all(first, log)
        signals = [-code for code in codes.values() if code < 0]
        texts = (path.read_text(errors="replace") for path in (output, errors))
        return Run(codes[first], next(texts), next(texts), signals, decode(log.read_bytes()))
