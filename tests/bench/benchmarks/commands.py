"""The commands that `speed` leaves out, at the default effort: their time, CPU time and memory."""

from pathlib import Path

from bench import contest, inputs
from bench.benchmarks.updates import equals
from bench.contest import Entrant, remove, score_once
from bench.harness import BIN, Bench, Word
from bench.servers import nginx
from bench.updating import Studio


def prepare() -> None:
    contest.prepare()
    inputs.prepare()


def timed(job: str, *command: Word) -> None:
    wall, cpu, memory, _ = score_once(Entrant(job, [command]))
    print(f"    {job:<32}{wall:9.3f} s{cpu:9.3f} s{memory / 1e6:7.0f} MB", flush=True)


def look_after(studio: Studio, url: str) -> None:
    ops, repo = BIN / "sprout-ops", studio.repo
    timed("diff", ops, "diff", "old", "new", "--repo", repo)
    timed("verify", ops, "verify", "--repo", repo)
    timed("gc", ops, "gc", "--repo", repo)
    timed("installer", ops, "installer", "--repo", repo, "--url", url, "--out", repo.parent / "installer")


def play_through(bench: Bench, studio: Studio, url: str, new: Path) -> None:
    sprout, home = BIN / "sprout", studio.repo.parent
    game, out, trust = home / "game", home / "out", home / "key.pub"
    studio.change("promote", "old")
    timed("install the boot set", sprout, "install", url, game, "--trust", trust)
    timed("download the rest", sprout, "update", game, "--all")
    timed("status", sprout, "status", game)
    timed("update, with nothing new", sprout, "update", game)
    studio.change("promote", "new")
    timed("update", sprout, "update", game, "--all")
    timed("export", sprout, "export", game, out)
    bench.check("the export equals the build", equals(new, out))
    timed("repair", sprout, "repair", game)
    timed("rollback", sprout, "rollback", game)
    timed("uninstall", sprout, "uninstall", game, "--yes")
    remove(game, out)
    timed("install as plain files", sprout, "install", url, game, "--trust", trust, "--plain")
    timed("repair plain files", sprout, "repair", game)
    timed("uninstall plain files", sprout, "uninstall", game, "--yes")


def run(bench: Bench) -> None:
    for name in bench.options.inputs:
        with bench.scope():
            (old, new), studio = inputs.MAKERS[name](bench), Studio(bench)
            print(f"  {name}, one run: wall, CPU, peak memory")
            timed("first publish", *studio.command(old, "old"))
            timed("next publish", *studio.command(new, "new"))
            with nginx(studio.repo, bench.folder()) as server:
                look_after(studio, server.url)
                play_through(bench, studio, server.url, new)
            (new / "hotfix.txt").write_text("A third release, with patches from both others.")
            timed("publish a hotfix", *studio.command(new, "hotfix"))
            remove(studio.repo, old, new)
