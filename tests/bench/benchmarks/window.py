"""The launcher's window, with a 1920 x 1080 banner: how soon it appears, and what it uses when idle."""

import re
import statistics
import time
from pathlib import Path

from bench.harness import BIN, Bench, call, need, running, sprout_ops, wait_until
from bench.installs import cpu_seconds
from bench.servers import nginx

RUNS = 11
IDLE_SECONDS = 10
CASES = (("English", "en", 1), ("Chinese at 2x", "zh_CN", 2))


def prepare() -> None:
    need("fonts-dejavu-core", "fonts-wqy-microhei", "imagemagick", "x11-utils", "xvfb")


def publish(folder: Path) -> Path:
    """Returns the repo."""
    (build := folder / "build").mkdir()
    (build / "game").write_text("#!/bin/sh\n")
    (build / "game").chmod(0o755)
    (build / "sprout.toml").write_text('name = "Game"\n[launch]\ncommand = ["game"]\n')
    (notes := folder / "notes.txt").write_text("• A line of the release notes. 更新说明中的一行。\n" * 50)
    call("convert", "-seed", "1", "-size", "1920x1080", "plasma:", "-blur", "0x2", folder / "banner.jpg")
    sprout_ops("keygen", key := folder / "key")
    sprout_ops("publish", build, "--repo", folder / "repo", "--version", "1", "--key", key, "--notes", notes)
    return folder / "repo"


def memory(process: int, field: str) -> float:
    return 1024e-6 * int(re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0])


def time_to_appear(command: list[str | Path], display: str) -> float:
    """Until the X server tells a watcher of its root window that a window has been mapped."""
    with running("stdbuf", "-oL", "xev", "-display", display, "-root", "-event", "substructure") as watcher:
        assert watcher.stdout
        wait_until(lambda: "SubstructureNotify" in call("xwininfo", "-display", display, "-root", "-events"), "xev")
        started = time.monotonic()
        with running(*command):
            next(line for line in watcher.stdout if line.startswith("MapNotify"))
            return time.monotonic() - started


def measure(bench: Bench, name: str, command: list[str | Path], display: str) -> None:
    times = [time_to_appear(command, display) for _ in range(RUNS)]
    bench.figure(f"{name}: appears, median of {RUNS}", 1e3 * statistics.median(times), "ms", at_most=200)
    with running(*command) as window:
        time.sleep(3)
        before = cpu_seconds(window.pid)
        time.sleep(IDLE_SECONDS)
        bench.figure(f"{name}: CPU in {IDLE_SECONDS} idle seconds", 1e3 * (cpu_seconds(window.pid) - before), "ms", 1)
        bench.figure(f"{name}: resident memory", memory(window.pid, "VmRSS"), "MB", at_most=40)
        bench.figure(f"{name}: of that, its own", memory(window.pid, "RssAnon"), "MB")


def run(bench: Bench) -> None:
    folder = bench.folder()
    repo = publish(folder)
    screen = running("Xvfb", "-displayfd", "1", "-screen", "0", "1920x1280x24", "-nolisten", "tcp", "-noreset")
    with nginx(repo, bench.folder()) as server, screen as xvfb:
        assert xvfb.stdout
        display = ":" + xvfb.stdout.readline().strip()
        installer, game = folder / "setup", folder / "game"
        banner = folder / "banner.jpg"
        sprout_ops("installer", "--repo", repo, "--url", server.url, "--out", installer, "--banner", banner)
        call(installer, "--to", game, "--no-menu-entry")
        home = f"HOME={bench.folder()}"
        for name, language, scale in CASES:
            env = ["env", home, f"DISPLAY={display}", f"LANGUAGE={language}", f"FLTK_SCALING_FACTOR={scale}"]
            measure(bench, name, [*env, BIN / "sprout-window", game], display)
        for name, program in (("the menu entry", game / ".sprout/sprout"), ("the installer", installer)):
            times = [time_to_appear(["env", home, f"DISPLAY={display}", program], display) for _ in range(RUNS)]
            bench.figure(f"from {name}", 1e3 * statistics.median(times), "ms", at_most=200)
