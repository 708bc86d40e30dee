"""What measuring mirrors costs on a slow line, and what a fast mirror gains."""

import random
import time
from pathlib import Path

from bench.harness import Bench, sprout, sprout_ops
from bench.link import Link, link_to
from bench.servers import nginx

LATENCY = 0.08
SIZE = 4_000_000


def prepare() -> None:
    pass


def install(bench: Bench, studio: Path, own: Link, mirrors: list[Link]) -> float:
    """Returns the seconds that it took."""
    listed = [mirror.url for mirror in mirrors] or ["--none"]
    sprout_ops("mirrors", *listed, "--repo", studio / "repo", "--key", studio / "key")
    started = time.monotonic()
    sprout("install", own.url, bench.folder() / "game", "--trust", studio / "key.pub", "--all")
    return time.monotonic() - started


def run(bench: Bench) -> None:
    studio, build = bench.folder(), bench.folder()
    (build / "data").write_bytes(random.Random(1).randbytes(SIZE))
    sprout_ops("keygen", studio / "key")
    sprout_ops("publish", build, "--repo", studio / "repo", "--version", "1", "--key", studio / "key")
    server = bench.scope().enter_context(nginx(studio / "repo", bench.folder()))
    own, fast, *equals = (bench.scope().enter_context(link_to(server.port)) for _ in range(5))
    for equal in equals:
        equal.shape(100_000, LATENCY)
        equal.line = own
    fast.shape(2_000_000, LATENCY)
    cases: dict[str, list[Link]] = {"no mirror": [], "three mirrors on the same line": equals, "a fast mirror": [fast]}
    for name, mirrors in cases.items():
        own.shape(100_000, LATENCY)
        bench.figure(f"{name}: time", install(bench, studio, own, mirrors), "s")
        bench.figure(f"{name}: downloaded", own.carried + fast.carried, "bytes")
