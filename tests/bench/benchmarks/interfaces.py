"""The jobs of `speed` through the other interfaces: a bucket, the window, and the Windows programs under Wine."""

import os
import subprocess
from pathlib import Path

from bench import bucket, contest, inputs
from bench.benchmarks import windows
from bench.benchmarks.updates import equals
from bench.contest import Entrant, remove
from bench.harness import BIN, ROOT, Bench, Word, call, need, running, size_of
from bench.installs import is_complete
from bench.servers import Server, nginx
from bench.updating import Studio

LINUX, WINE = "Linux", "Windows, under Wine"
BOOT_BUDGET = 30_000_000  # a smaller game leaves little or nothing to download later
# The window stays open, so it is ended once its install is complete.
UNTIL_COMPLETE = '"$@" & until grep -q \'"complete": *true\' "$0"; do sleep 0.02; done; kill $!'


def prepare() -> None:
    need("curl", "fonts-dejavu-core", "xvfb")
    contest.prepare()
    inputs.prepare()
    bucket.find_server()
    call(ROOT / "run", "windows")
    windows.prepare_wine()


def program(system: str, name: str) -> list[Word]:
    return windows.wine(name) if system == WINE else [BIN / name]


def without_case_twins(build: Path) -> Path:
    """Windows refuses a plain install of a build that has them."""
    seen: dict[str, Path] = {}
    for path in sorted(filter(Path.is_file, build.rglob("*"))):
        if seen.setdefault(str(path).casefold(), path) != path:
            path.unlink()
    return build


class Jobs:
    def __init__(self, bench: Bench, name: str, s3: bucket.S3Server) -> None:
        self.bench, self.name, self.s3 = bench, name, s3
        self.old, self.new = map(without_case_twins, inputs.MAKERS[name](bench))
        self.studio = Studio(bench, "--effort", "fast")
        self.home = self.studio.repo.parent
        self.out = self.home / "out"
        self.studio.publish(self.old, "old")

    def hold(self, job: str, *entrants: Entrant) -> None:
        contest.contest(f"{self.name}: {job}", entrants, 1 if self.bench.short else 3)

    def publishing(self, system: str, build: Path, version: str, repo: Word) -> list[Word]:
        words = self.studio.command(build, version)[1:]
        return [*program(system, "sprout-ops"), *(repo if word == self.studio.repo else word for word in words)]

    def publish(self, job: str, *earlier: Path) -> None:
        """Each run on a bucket gets a new one, as emptying it would keep the server busy."""
        build, chosen = self.new if earlier else self.old, self.home / "bucket"

        def reset(repo: Word) -> None:
            remove(self.out)
            chosen.write_text(str(repo))
            for each in earlier:
                call(*self.publishing(LINUX, each, "old", repo))

        on_folder = [
            Entrant(system, [self.publishing(system, build, "new", self.out)], lambda: reset(self.out))
            for system in (LINUX, WINE)
        ]
        words = [word for word in self.publishing(LINUX, build, "new", "") if word not in ("--repo", "")]
        upload: list[Word] = ["sh", "-c", '"$@" --repo "$(cat "$0")"', chosen, *words]
        to_bucket = Entrant("Linux, to a bucket", [upload], lambda: reset(f"s3://{self.s3.new_bucket()}/game"))
        self.hold(job, *on_folder, to_bucket, *([] if earlier else [self.bare_upload()]))

    def bare_upload(self) -> Entrant:
        account = ["--aws-sigv4", "aws:amz:us-east-1:s3", "--user", f"{self.s3.key_id}:{self.s3.secret}"]
        options = ["--silent", "--fail", "--parallel", "--parallel-max", "4", "-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD"]
        url = f"{self.s3.url}/{self.s3.new_bucket()}"
        packs = (self.studio.repo / "packs").iterdir()
        uploads = [word for pack in packs for word in ("--upload-file", str(pack), f"{url}/{pack.name}")]
        return Entrant("only curl, putting the packs", [["curl", *options, *account, *uploads]])

    def installing(self, system: str, server: Server, *kind: str) -> list[Word]:
        return [*program(system, "sprout"), "install", server.url, self.out, "--trust", self.home / "key.pub", *kind]

    def is_right(self, kind: str, build: Path) -> bool:
        return equals(build, self.out) if kind == "--plain" else is_complete(self.out)

    def install(self, server: Server, kind: str) -> None:
        def fresh(system: str) -> Entrant:
            steps = [self.installing(system, server, kind)]
            return Entrant(system, steps, lambda: remove(self.out), check=lambda: self.is_right(kind, self.old))

        self.hold(f"install {kind}", fresh(LINUX), fresh(WINE))

    def fill(self, server: Server, display: str) -> None:
        def after_boot_set(name: str, step: list[Word]) -> Entrant:
            def reset() -> None:
                remove(self.out)
                call(*self.installing(LINUX, server))
                call(BIN / "sprout", "config", self.out, "fill", "all")  # or the window would ask

            return Entrant(name, [step], reset, check=lambda: is_complete(self.out))

        window: list[Word] = ["env", f"HOME={self.bench.folder()}", f"DISPLAY={display}", BIN / "sprout-window", self.out]
        self.hold(
            "download the rest",
            after_boot_set("the command", [BIN / "sprout", "update", self.out, "--fill"]),
            after_boot_set("the window", ["timeout", "600", "sh", "-c", UNTIL_COMPLETE, self.out / ".sprout/state.json", *window]),
        )

    def update(self, server: Server, kind: str) -> None:
        def from_old(system: str) -> Entrant:
            def reset() -> None:
                remove(self.out)
                self.studio.change("promote", "old")
                call(*self.installing(system, server, kind))
                self.studio.change("promote", "new")

            steps: list[list[Word]] = [[*program(system, "sprout"), "update", self.out, "--all"]]
            return Entrant(system, steps, reset, check=lambda: self.is_right(kind, self.new))

        self.hold(f"update after {kind}", from_old(LINUX), from_old(WINE))


def measure(jobs: Jobs, display: str) -> None:
    jobs.publish("first publish")
    jobs.publish("next publish", jobs.old)
    with nginx(jobs.studio.repo, jobs.bench.folder()) as server:
        for kind in ("--all", "--plain"):
            jobs.install(server, kind)
        if size_of(jobs.studio.repo) > 2 * BOOT_BUDGET:
            jobs.fill(server, display)
        jobs.studio.publish(jobs.new, "new")
        for kind in ("--all", "--plain"):
            jobs.update(server, kind)


def run(bench: Bench) -> None:
    # Wine's own start is no part of any job.
    for command in (["wineserver", "--persistent"], ["wine", "cmd", "/c", "exit"]):
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    screen = running("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset")
    with bucket.s3_server(bucket.find_server(), bench.folder()) as s3, screen as xvfb:
        assert xvfb.stdout
        os.environ.update(s3.environment())
        display = ":" + xvfb.stdout.readline().strip()
        for name in bench.options.inputs:
            measure(Jobs(bench, name, s3), display)
    call("wineserver", "--kill")
