"""The reference game's large world, published, and walks in it."""

import contextlib
import json
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.harness import BIN, ROOT, Bench, Failure, call, progress, running, sprout, sprout_ops
from bench.installs import Published
from bench.link import Link, link_to
from bench.servers import nginx

CELLS = 80
LATENCY = 0.08

Score = dict[str, float]


def prepare() -> None:
    call("ninja", "-C", ROOT / "build", "meadow", "make-meadow")


def published(bench: Bench) -> Published:
    folder = bench.work / "meadow"
    game = Published(folder / "build", folder / "repo", folder / "key.pub")
    if not (game.build / "sprout.toml").exists():
        progress("making the world")
        call(BIN / "make-meadow", game.build, str(CELLS))
    if not (game.repo / "channels/live").exists():
        progress("publishing the world")
        for program in ("meadow", "libsprout.so.0", "libsprout-world.so.0"):
            shutil.copy(BIN / program, game.build)
        if not game.public_key.exists():
            sprout_ops("keygen", folder / "key")
        sprout_ops("publish", game.build, "--repo", game.repo, "--version=1", "--key", folder / "key", "--effort=fast")
    return game


@dataclass(frozen=True)
class Walk:
    install: Path
    link: Link
    installed_bytes: int
    process: "subprocess.Popen[str]"

    def score(self) -> Score:
        output = self.process.communicate()[0]
        if self.process.returncode != 0:
            raise Failure(f"the game exited with {self.process.returncode}")
        score: Score = json.loads(output.splitlines()[-1])
        return score


@contextlib.contextmanager
def walk(bench: Bench, game: Published, rate: int | None, *options: str) -> Iterator[Walk]:
    """From a new install, on a link of its own. A rate of 0 is a server that has gone, and None is no limit."""
    with contextlib.ExitStack() as serving:
        server = serving.enter_context(nginx(game.repo, bench.folder()))
        link = serving.enter_context(link_to(server.port))
        install = game.install(bench, server.url if rate is None else link.url)
        installed_bytes = sum(server.replies())
        link.shape(rate or 0, LATENCY)
        if rate == 0:
            serving.close()
        with running(BIN / "sprout", "play", install, "--", "--headless", *options) as process:
            yield Walk(install, link, installed_bytes, process)
        sprout("stop", install)
