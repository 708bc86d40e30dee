"""Published games, and a player's installs of them."""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.harness import BIN, Bench, Failure, running, sprout, wait_until


@dataclass(frozen=True)
class Published:
    build: Path
    repo: Path
    public_key: Path

    def install(self, bench: Bench, url: str, *options: str) -> Path:
        folder = bench.folder() / "game"
        sprout("install", url, folder, "--trust", self.public_key, *options)
        return folder


def is_complete(install: Path) -> bool:
    return bool(json.loads(sprout("status", install, "--json"))["complete"])


@contextlib.contextmanager
def mounted(bench: Bench, install: Path) -> Iterator[Path]:
    """Background fill runs meanwhile, as the install's setting allows."""
    mountpoint = bench.folder()
    with running(BIN / "sprout", "mount", install, mountpoint):
        wait_until(mountpoint.is_mount, "sprout mount")
        yield mountpoint


def downloader_of(install: Path) -> int:
    """The process id of the install's sproutd."""
    for command in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            words = command.read_bytes().split(b"\0")
            if words[0].endswith(b"sproutd") and bytes(install) in words:
                return int(command.parent.name)
    raise Failure(f"no sproutd runs for {install}")


def private_memory(process: int) -> int:
    """Its own pages, resident or swapped; not the files and shared memory that it maps."""
    status = Path(f"/proc/{process}/status").read_text()
    return 1024 * sum(map(int, re.findall(r"^(?:RssAnon|VmSwap):\s*(\d+)", status, re.MULTILINE)))


def cpu_seconds(process: int) -> float:
    return sum(int(task.read_text().split()[0]) for task in Path(f"/proc/{process}/task").glob("*/schedstat")) / 1e9
