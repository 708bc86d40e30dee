"""Publishing, installing and updating, beside Longtail, casync, HDiffPatch and a plain copy."""

import filecmp
import json
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from bench import contest, inputs
from bench.benchmarks.updates import equals
from bench.contest import Entrant, Score, copy, remove, synced
from bench.harness import BIN, TEST_BIN, Bench, Word, call, need, size_of, sprout_ops
from bench.installs import is_complete
from bench.servers import Server, nginx
from bench.updating import Studio

STORE, PLAIN = "Sprout", "Sprout, plain"
LIMIT = "only writing as many bytes"
BOUNDED_LIMIT = "the same, at most 4 MB unsynced"
COPY_LIMIT = "only copying the changed files"
# Given the new build, the old one's copy, and lists of the files to remove and to copy. Freeing room waits for the disk.
COPY_CHANGES = """cd "$1" && xargs -0 -r -a "$2" -P 32 -n 20 rm && xargs -0 -r -a "$3.folders" mkdir -p &&
cd "$0" && xargs -0 -r -a "$3" -P 8 -n 100 cp --parents --target-directory "$1"
"""
PLAYERS = BIN / "programs-linux"  # as an installer carries them


def prepare() -> None:
    need("casync", "curl", "zstd")
    contest.prepare()
    inputs.prepare()


def files_in(folder: Path) -> set[Path]:
    return {path for path in folder.rglob("*") if path.is_file()}


class Jobs:
    """The peers' programs read only local folders, so curl first brings what they need from nginx, into memory."""

    def __init__(self, bench: Bench, name: str) -> None:
        self.bench, self.name = bench, name
        self.old, self.new = inputs.MAKERS[name](bench)
        self.rounds = 1 if bench.short else 7 if size_of(self.old) < 10**9 else 3
        self.studio = Studio(bench, "--effort", "fast")
        self.home = self.studio.repo.parent
        self.blocks, self.out, self.patch = self.home / "longtail", self.home / "out", self.home / "patch"
        self.landing = Path(bench.scope().enter_context(tempfile.TemporaryDirectory(dir="/dev/shm"))) / "landing"
        self.longtail: Path | None = bench.options.longtail
        self.hdiffz: Path | None = bench.options.hdiffz

    def hold(self, job: str, *entrants: Entrant | Path | None) -> dict[str, Score]:
        present = [each for each in entrants if isinstance(each, Entrant)]
        return contest.contest(f"{self.name}: {job}", present, self.rounds)

    def lead(self, scores: dict[str, Score], peer: str, times: float, own: str = STORE) -> None:
        if peer not in scores:
            return
        share = scores[own].wall / scores[peer].wall
        self.bench.figure(f"{self.name}: {own}, as a share of {peer}", share, "", at_most=round(1 / times, 2))
        limit = LIMIT if own == STORE else COPY_LIMIT
        if share > 1 / times and limit in scores and scores[limit].wall > scores[peer].wall / times:
            self.bench.figure(f"{self.name}: that lies past a limit; over {limit}", scores[own].wall / scores[limit].wall, "", 1.2)

    def disk_limit(self, size: Callable[[], int], name: str = LIMIT) -> Entrant:
        """`size` is asked just before each run."""
        amount, file = self.home / "amount", self.home / "written"

        def reset() -> None:
            amount.write_text(str(size()))
            remove(file)

        syncs = "once" if name == LIMIT else "often"
        return Entrant(name, [["xargs", "--arg-file", amount, TEST_BIN / "disk_limit", file, syncs]], reset)

    def compare_sizes(self, scores: dict[str, Score], peer: str, what: str, at_most: float) -> None:
        if peer in scores:
            share = scores[STORE].size / scores[peer].size
            self.bench.figure(f"{self.name}: {what}, as a share of {peer}'s", share, "", at_most)

    def upsync(self, build: Path, version: str) -> list[Word]:
        paths: list[Word] = ["--source-path", build, "--target-path", self.blocks / f"{version}.lvi"]
        return [self.longtail or "", "upsync", "--storage-uri", self.blocks, *paths]

    def downsync(self, version: str, blocks: Path) -> list[Word]:
        paths: list[Word] = ["--source-path", blocks / f"{version}.lvi", "--target-path", self.out]
        return [self.longtail or "", "downsync", "--storage-uri", blocks, *paths]

    def download(self, server: Server, files: Iterable[Path]) -> list[Word]:
        names = [file.relative_to(self.home) for file in files]
        listing = self.bench.folder() / "urls"
        listing.write_text("".join(f'url="{server.url}{name}"\noutput="{self.landing / name}"\n' for name in names))
        return ["curl", "--no-progress-meter", "--fail", "--parallel", "--parallel-max", "4", "--create-dirs", "--config", listing]

    def first_publish(self) -> None:
        repo, chunks = self.studio.repo, self.home / "casync"
        make: list[Word] = ["casync", "make", chunks / "old.caidx", self.old]
        casync: list[list[Word]] = [["mkdir", chunks], make, synced(chunks)]
        squeeze: list[Word] = ["tar", "-I", "zstd -3 -T0", "-cf", self.patch, "-C", self.old, "."]
        upsync = [self.upsync(self.old, "old"), synced(self.home)]
        scores = self.hold(
            "first publish",
            Entrant(STORE, [self.studio.command(self.old, "old")], lambda: remove(repo), lambda: size_of(repo)),
            self.longtail and Entrant("Longtail", upsync, lambda: remove(self.blocks), lambda: size_of(self.blocks)),
            None if self.bench.short else Entrant("casync", casync, lambda: remove(chunks), lambda: size_of(chunks)),
            self.disk_limit(lambda: size_of(repo)),
            Entrant("only tar, zstd -3 and sync", [squeeze, synced(self.home)], lambda: remove(self.patch)),
        )
        remove(chunks, self.patch)
        for peer in ("Longtail", "casync"):
            self.lead(scores, peer, 2)
            self.compare_sizes(scores, peer, "repo", 1.04)

    def install_command(self, server: Server, kind: str) -> list[Word]:
        return [PLAYERS / "sprout", "install", f"{server.url}repo", self.out, "--trust", self.home / "key.pub", kind]

    def install(self, server: Server) -> None:
        def fresh(name: str, *steps: list[Word]) -> Entrant:
            check = (lambda: is_complete(self.out)) if name == STORE else (lambda: equals(self.old, self.out))
            return Entrant(name, steps, lambda: remove(self.out, self.landing), check=check)

        fetched = [self.download(server, files_in(self.blocks)), self.downsync("old", self.landing / "longtail")]
        scores = self.hold(
            "full install",
            fresh(STORE, self.install_command(server, "--all")),
            self.disk_limit(lambda: size_of(self.out)),
            self.disk_limit(lambda: size_of(self.out), BOUNDED_LIMIT),
            fresh(PLAIN, self.install_command(server, "--plain")),
            self.longtail and fresh("Longtail", *fetched, synced(self.home)),
            self.longtail and fresh("Longtail, with no download", self.downsync("old", self.blocks), synced(self.home)),
            fresh("cp -r", ["cp", "-r", self.old, self.out], synced(self.home)),
        )
        self.lead(scores, "Longtail", 2)
        self.lead(scores, "Longtail", 1, PLAIN)
        self.lead(scores, "cp -r", 1 / 1.3, PLAIN)

    def next_publish(self) -> None:
        def again(name: str, folder: Path, steps: list[list[Word]], size: Path | None = None) -> Entrant:
            call("cp", "-a", folder, first := folder.with_suffix(".first"))
            return Entrant(name, steps, lambda: copy(first, folder), lambda: size_of(size) if size else self.patch_size())

        options = ["-s-64", "-c-zstd-3", "-d", "-f", f"{self.old}/", f"{self.new}/"]
        peers = [self.upsync(self.new, "new"), [self.hdiffz or "", *options, self.patch], synced(self.home)]
        scores = self.hold(
            "next publish",
            again(STORE, self.studio.repo, [self.studio.command(self.new, "new")]),
            self.longtail and self.hdiffz and again("Longtail and hdiffz", self.blocks, peers, self.patch),
        )
        remove(self.studio.repo.with_suffix(".first"))
        self.lead(scores, "Longtail and hdiffz", 2)
        self.compare_sizes(scores, "Longtail and hdiffz", "patch", 1.1)

    def patch_size(self) -> int:
        return int(json.loads(sprout_ops("diff", "old", "new", "--repo", self.studio.repo, "--json"))["everything"])

    def update_with_sprout(self, server: Server, name: str) -> Entrant:
        def install_old() -> None:
            remove(self.out)
            self.studio.change("promote", "old")
            call(*self.install_command(server, "--all" if name == STORE else "--plain"))
            self.studio.change("promote", "new")

        check = (lambda: is_complete(self.out)) if name == STORE else (lambda: equals(self.new, self.out))
        return Entrant(name, [[PLAYERS / "sprout", "update", self.out, "--all"]], install_old, check=check)

    def update_with_peers(self, server: Server) -> list[Entrant]:
        if not (self.longtail and self.hdiffz):
            return []
        cached, first = self.landing / "longtail", self.blocks.with_suffix(".first")

        def reset() -> None:
            copy(self.old, self.out)
            self.landing.mkdir(exist_ok=True)
            copy(first, cached)  # Longtail has the old blocks at hand

        new = [file for file in files_in(self.blocks) if not (first / file.relative_to(self.blocks)).exists()]
        known: list[Word] = ["--target-index-path", first / "old.lvi"]  # so that it need not hash the old files
        downsync = [self.download(server, [*new, self.blocks / "store.lsi"]), [*self.downsync("new", cached), *known]]
        # It writes a new folder, and is not charged for removing the old one.
        hpatchz: list[Word] = [self.hdiffz.with_name("hpatchz"), self.old, self.landing / "patch", self.out]
        patching = [self.download(server, [self.patch]), hpatchz]
        is_new = partial(equals, self.new, self.out)
        return [
            Entrant("Longtail", [*downsync, synced(self.home)], reset, check=is_new),
            Entrant("hpatchz", [*patching, synced(self.home)], lambda: remove(self.out), check=is_new),
        ]

    def copy_limit(self) -> Entrant:
        """The least for an update that rewrites whole files: it is told which, has them in memory, and checks nothing."""
        old, new = ({file.relative_to(build) for file in files_in(build)} for build in (self.old, self.new))
        changed = sorted(name for name in new if name not in old or not filecmp.cmp(self.old / name, self.new / name, False))
        lists = self.bench.folder()
        folders = sorted({name.parent for name in changed})
        for listing, names in ("gone", sorted(old - new)), ("changed", changed), ("changed.folders", folders):
            (lists / listing).write_text("".join(f"{name}\0" for name in names))
        steps: list[Word] = ["sh", "-c", COPY_CHANGES, self.new, self.out, lists / "gone", lists / "changed"]
        return Entrant(COPY_LIMIT, [steps, synced(self.home)], lambda: copy(self.old, self.out))

    def update(self, server: Server) -> None:
        own = [self.update_with_sprout(server, name) for name in (STORE, PLAIN)]
        scores = self.hold("apply an update", *own, *self.update_with_peers(server), self.copy_limit())
        for name in (STORE, PLAIN):
            self.lead(scores, "Longtail", 2, name)
            self.lead(scores, "hpatchz", 1, name)


def run(bench: Bench) -> None:
    for name in bench.options.inputs:
        with bench.scope():
            jobs = Jobs(bench, name)
            jobs.first_publish()
            with nginx(jobs.home, bench.folder()) as server:
                jobs.install(server)
                jobs.next_publish()
                jobs.update(server)
            remove(jobs.home, jobs.old, jobs.new)
