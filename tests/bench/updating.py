"""A game that a studio keeps publishing, and what each update takes from its server."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench.harness import BIN, Bench, Word, sprout_ops
from bench.installs import Published
from bench.servers import Server

SETTLE_SECONDS = 0.2  # a server logs a reply after the client has it


class Studio:
    def __init__(self, bench: Bench, *options: Word) -> None:
        home = bench.folder()
        self.repo = home / "repo"
        self._key = home / "key"
        self._options = options
        sprout_ops("keygen", self._key)

    def command(self, build: Path, version: str) -> list[Word]:
        target: list[Word] = ["--repo", self.repo, "--version", version, "--key", self._key]
        return [BIN / "sprout-ops", "publish", build, *target, *self._options]

    def change(self, *command: Word) -> None:
        sprout_ops(*command, "--repo", self.repo, "--key", self._key)

    def publish(self, build: Path, version: str, *options: Word) -> Published:
        sprout_ops(*self.command(build, version)[1:], *options)
        return Published(build, self.repo, self._key.with_suffix(".pub"))


@dataclass(frozen=True)
class Traffic:
    size: int
    requests: int


def traffic_of(server: Server, action: Callable[[], object]) -> Traffic:
    before = len(server.replies())
    action()
    time.sleep(SETTLE_SECONDS)
    replies = server.replies()[before:]
    return Traffic(sum(replies), len(replies))
