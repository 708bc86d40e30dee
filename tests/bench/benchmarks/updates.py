"""What real updates download, counted at the server with headers, beside byte differs."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bench import differs
from bench.harness import Bench, package, progress, sprout
from bench.installs import is_complete
from bench.servers import Server, nginx
from bench.updating import Studio, traffic_of

MAX_REQUESTS = 100
ON_DEMAND = """
[[rule]]
match = ["**/mods/campaign/**", "**/terrain_overrides/high.wz"]
priority = "on-demand"
"""


@dataclass(frozen=True)
class Pair:
    package: str
    old: tuple[str, str]  # suite and version
    new: tuple[str, str]
    at_most: float | None = None  # in MB; without it, the best byte differ sets the target

    def builds(self) -> list[Path]:
        return [package(suite, f"{self.package}={version}") for suite, version in (self.old, self.new)]


SUPERTUX = Pair("supertux-data", ("bullseye", "0.6.2-1"), ("bookworm", "0.6.3-2"), 17.5)
WARZONE = Pair("warzone2100-data", ("bookworm", "4.3.3-3"), ("trixie", "4.5.5deb-1"), 148)
NAEV = Pair("naev-data", ("bullseye", "0.8.0-1"), ("bookworm", "0.8.2-1"), 0.55)
FREECIV = Pair("freeciv-data", ("bullseye", "2.6.3-1"), ("bookworm", "3.0.6-1+deb12u1"))
PAIRS = [
    SUPERTUX,
    WARZONE,
    NAEV,
    # Nothing is tuned on these two. The first is a compiled program.
    Pair("naev", ("bullseye", "0.8.0-1"), ("bookworm", "0.8.2-1+b1")),
    FREECIV,
]


def prepare() -> None:
    progress("fetching the games, unless cached")
    differs.prepare()
    for pair in PAIRS:
        pair.builds()


def own_files(bench: Bench, build: Path) -> Path:
    """A copy of a package without its links into other packages, which no release may hold."""
    copy = bench.folder() / "build"
    shutil.copytree(build, copy, symlinks=True)
    for path in list(copy.rglob("*")):
        if path.is_symlink() and not path.resolve().is_relative_to(copy):
            path.unlink()
    return copy


def equals(build: Path, folder: Path) -> bool:
    command: list[str | Path] = ["diff", "-rq", "--no-dereference", "--exclude=.sprout", build, folder]
    return subprocess.run(command, check=False).returncode == 0


def exported(bench: Bench, install: Path) -> Path:
    folder = bench.folder() / "export"
    sprout("export", install, folder)
    return folder


def target_of(bench: Bench, pair: Pair, old: Path, new: Path) -> float:
    if pair.at_most and bench.short:
        return pair.at_most
    sizes = differs.patch_sizes(bench, old, new)
    for name, size in sizes.items():
        bench.figure(f"{pair.package}: {name}", size / 1e3, "KB")
    return pair.at_most or round(1.1 * min(sizes.values()) / 1e6 + 0.1, 3)


def update(bench: Bench, name: str, server: Server, install: Path, depth: str, at_most: float) -> None:
    traffic = traffic_of(server, lambda: sprout("update", install, depth))
    bench.figure(f"{name}: download", traffic.size / 1e3, "KB", at_most=1e3 * at_most)
    bench.figure(f"{name}: requests", traffic.requests, "", at_most=MAX_REQUESTS)


def measure(bench: Bench, pair: Pair) -> None:
    old, new = (own_files(bench, build) for build in pair.builds())
    at_most = target_of(bench, pair, old, new)
    studio = Studio(bench)
    game = studio.publish(old, "old")
    with nginx(studio.repo, bench.folder()) as server:
        store, plain = (game.install(bench, server.url, kind) for kind in ("--all", "--plain"))
        studio.publish(new, "new")
        update(bench, pair.package, server, store, "--all", at_most)
        update(bench, f"{pair.package}, plain", server, plain, "--all", at_most)
    # With the server gone, the export shows that the update left nothing to fetch.
    bench.check(f"{pair.package}: both equal the build", equals(new, exported(bench, store)) and equals(new, plain))


def measure_on_demand(bench: Bench) -> None:
    old, new = (own_files(bench, build) for build in WARZONE.builds())
    config = bench.folder() / "sprout.toml"
    config.write_text(ON_DEMAND)
    studio = Studio(bench, "--config", config)
    game = studio.publish(old, "old")
    with nginx(studio.repo, bench.folder()) as server:
        install = game.install(bench, server.url, "--fill")
        studio.publish(new, "new")
        update(bench, f"{WARZONE.package}, new art on demand", server, install, "--fill", 35)
    bench.check("every other file is current", is_complete(install))


def run(bench: Bench) -> None:
    for pair in PAIRS:
        with bench.scope():
            measure(bench, pair)
    measure_on_demand(bench)
