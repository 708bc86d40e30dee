"""Publishing, installing and updating, beside Longtail, casync, HDiffPatch and a plain copy."""

import json
from pathlib import Path

from bench import contest, inputs
from bench.contest import Entrant, Score, copy, remove, size_of, synced
from bench.harness import BIN, Bench, Word, call, need
from bench.servers import Server, nginx
from bench.updating import Studio


def prepare() -> None:
    need("casync", "curl")
    contest.prepare()


class Jobs:
    def __init__(self, bench: Bench, name: str) -> None:
        self.bench, self.name = bench, name
        self.old, self.new = inputs.MAKERS[name](bench)
        self.rounds = 1 if bench.short or size_of(self.old) > 10**9 else 3
        self.studio = Studio(bench, "--effort", "fast")
        self.home = self.studio.repo.parent
        self.blocks, self.out, self.patch = self.home / "longtail", self.home / "out", self.home / "patch"
        self.longtail: Path | None = bench.options.longtail
        self.hdiffz: Path | None = bench.options.hdiffz

    def hold(self, job: str, *entrants: Entrant | None) -> dict[str, Score]:
        return contest.contest(self.bench, f"{self.name}: {job}", [each for each in entrants if each], self.rounds)

    def lead(self, scores: dict[str, Score], peer: str, times: float, own: str = "Sprout") -> None:
        if peer in scores:
            share = scores[own].wall / scores[peer].wall
            self.bench.figure(f"{self.name}: {own}, as a share of {peer}", share, "", at_most=1 / times)

    def upsync(self, build: Path, version: str) -> list[Word]:
        paths: list[Word] = ["--source-path", build, "--target-path", self.blocks / f"{version}.lvi"]
        return [self.longtail or "", "upsync", "--storage-uri", self.blocks, *paths]

    def downsync(self, version: str) -> list[Word]:
        paths: list[Word] = ["--source-path", self.blocks / f"{version}.lvi", "--target-path", self.out]
        return [self.longtail or "", "downsync", "--storage-uri", self.blocks, *paths]

    def first_publish(self) -> None:
        repo, chunks = self.studio.repo, self.home / "casync"
        casync: list[list[Word]] = [["mkdir", chunks], ["casync", "make", chunks / "old.caidx", self.old], synced(chunks)]
        upsync = [self.upsync(self.old, "old"), synced(self.home)]
        scores = self.hold(
            "first publish",
            Entrant("Sprout", [self.studio.command(self.old, "old")], lambda: remove(repo), lambda: size_of(repo)),
            self.longtail and Entrant("Longtail", upsync, lambda: remove(self.blocks), lambda: size_of(self.blocks)),
            None if self.bench.short else Entrant("casync", casync, lambda: remove(chunks), lambda: size_of(chunks)),
        )
        remove(chunks)
        for peer in list(scores)[1:]:
            self.lead(scores, peer, 2)
            self.bench.figure(f"{self.name}: repo, as a share of {peer}'s", scores["Sprout"].size / scores[peer].size, "", 1.04)

    def install_command(self, server: Server, kind: str) -> list[Word]:
        return [BIN / "sprout", "install", f"{server.url}repo", self.out, "--trust", self.home / "key.pub", kind]

    def install(self, server: Server) -> None:
        def fresh(name: str, *steps: list[Word]) -> Entrant:
            return Entrant(name, steps, lambda: remove(self.out))

        scores = self.hold(
            "full install",
            fresh("Sprout", self.install_command(server, "--all")),
            fresh("Sprout, plain", self.install_command(server, "--plain")),
            self.longtail and fresh("Longtail", self.downsync("old"), synced(self.home)),
            fresh("cp -r", ["cp", "-r", self.old, self.out], synced(self.home)),
        )
        self.lead(scores, "Longtail", 2)
        self.lead(scores, "Longtail", 1, "Sprout, plain")
        self.lead(scores, "cp -r", 1 / 1.3, "Sprout, plain")

    def next_publish(self) -> None:
        def restore(folder: Path) -> None:
            remove(folder)
            call("cp", "-al", folder.with_suffix(".first"), folder)

        for folder in filter(Path.exists, (self.studio.repo, self.blocks)):
            call("cp", "-al", folder, folder.with_suffix(".first"))
        hdiffz: list[Word] = [self.hdiffz or "", "-s-64", "-c-zstd-3", "-d", "-f", f"{self.old}/", f"{self.new}/", self.patch]
        peers = [self.upsync(self.new, "new"), hdiffz, synced(self.home)]
        scores = self.hold(
            "next publish",
            Entrant("Sprout", [self.studio.command(self.new, "new")], lambda: restore(self.studio.repo), self.patch_size),
            self.longtail and self.hdiffz and Entrant("Longtail and hdiffz", peers, lambda: restore(self.blocks), lambda: size_of(self.patch)),
        )
        self.lead(scores, "Longtail and hdiffz", 2)

    def patch_size(self) -> int:
        return int(json.loads(call(BIN / "sprout-ops", "diff", "old", "new", "--repo", self.studio.repo, "--json"))["everything"])

    def install_old(self, server: Server, kind: str) -> None:
        remove(self.out)
        self.studio.change("promote", "old")
        call(*self.install_command(server, kind))
        self.studio.change("promote", "new")

    def update(self, server: Server) -> None:
        def on_a_copy(name: str, step: list[Word]) -> Entrant:
            return Entrant(name, [step, synced(self.home)], lambda: copy(self.old, self.out))

        update: list[Word] = [BIN / "sprout", "update", self.out, "--all"]
        patching: list[Word] = ["-f", f"{self.out}/", self.patch, f"{self.out}/"]
        scores = self.hold(
            "apply an update",
            Entrant("Sprout", [update], lambda: self.install_old(server, "--all")),
            Entrant("Sprout, plain", [update], lambda: self.install_old(server, "--plain")),
            self.longtail and on_a_copy("Longtail", self.downsync("new")),
            self.longtail and self.hdiffz and on_a_copy("hpatchz", [self.hdiffz.with_name("hpatchz"), *patching]),
        )
        for own in ("Sprout", "Sprout, plain"):
            self.lead(scores, "Longtail", 2, own)
            self.lead(scores, "hpatchz", 1, own)


def run(bench: Bench) -> None:
    for name in bench.options.inputs:
        with bench.scope():
            jobs = Jobs(bench, name)
            jobs.first_publish()
            with nginx(jobs.home, bench.folder()) as server:
                jobs.install(server)
                jobs.next_publish()
                jobs.update(server)
