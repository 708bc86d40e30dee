"""SuperTuxKart 1.4, unmodified: its build, its release and its races."""

import os
import re
import shutil
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from bench.harness import BIN, RESULTS, Bench, Failure, Word, call, need, package, progress, running, sprout_ops
from bench.installs import Published

CONFIG = Path(__file__).with_suffix(".toml")
TRACED_TRACK = "sandtrack"
VERSION = "1.4+dfsg-2"
FONTS = ["fonts-cantarell", "fonts-noto-color-emoji", "fonts-noto-core", "fonts-noto-ui-core"]
LIBRARIES = """libbluetooth3 libcurl3-gnutls libfreetype6 libharfbuzz0b libjpeg62-turbo libmbedcrypto7 libmcpp0
    libopenal1 libpng16-16 libsdl2-2.0-0 libsqlite3-0 libsquish0 libvorbisfile3 libgl1 libgl1-mesa-dri""".split()
SCREEN = "1024x640"
OPTIONS = f"""--screensize={SCREEN} --disable-dynamic-lights --disable-texture-compression --race-now --numkarts=4
    --seed=1 --profile-time=5""".split()


def _packages() -> list[Path]:
    names = [f"supertuxkart={VERSION}", f"supertuxkart-data={VERSION}", *FONTS]
    return [package("bookworm", name) for name in names]


def prepare() -> None:
    progress("fetching SuperTuxKart and what it needs, unless cached")
    need("imagemagick", "xvfb", *LIBRARIES)
    _packages()


def _make_build(folder: Path) -> None:
    """data/ with its font links replaced by the fonts, and the program."""
    program, data, *fonts = _packages()
    shutil.copytree(data / "usr/share/games/supertuxkart/data", folder / "data", symlinks=True)
    for link in [path for path in folder.rglob("*") if path.is_symlink()]:
        name = link.readlink().name
        link.unlink()
        shutil.copy(next(font for source in fonts for font in source.rglob(name)), link)
    shutil.copy(program / "usr/games/supertuxkart", folder)


def published(bench: Bench) -> Published:
    """The build, published with the trace of one race. Made once, as a studio would."""
    home = bench.work / "supertuxkart"
    game = Published(home / "build", home / "repo", home / "key.pub")
    if (game.repo / "channels/live").exists():
        return game
    shutil.rmtree(home, ignore_errors=True)
    _make_build(game.build)
    progress("recording a race")
    trace = home / "race.trace"
    race(bench, play(game.build, "--config", CONFIG, "--record", trace), TRACED_TRACK)
    progress("publishing")
    sprout_ops("keygen", home / "key")
    options: list[Word] = ["--version", "1.4", "--key", home / "key", "--config", CONFIG, "--trace", trace]
    (RESULTS / "publish.txt").write_text(sprout_ops("publish", game.build, "--repo", game.repo, *options))
    return game


def play(folder: Path, *options: Word) -> list[Word]:
    return [BIN / "sprout", "play", folder, *options, "--"]


def plain(folder: Path) -> list[Word]:
    return ["env", f"SUPERTUXKART_DATADIR={folder}", folder / "supertuxkart"]


@dataclass(frozen=True)
class Race:
    seconds: float  # from start to exit
    racing: float  # the part that the game reports as its race

    @property
    def loading(self) -> float:
        return self.seconds - self.racing


def _watch_screen(screen: Path, ended: threading.Event, screenshot: Path) -> None:
    """Saves the screen as it was a little before the game ended."""
    frames: list[bytes] = []
    while not ended.wait(1):
        frames = [*frames[-2:], screen.read_bytes()]
    if frames:
        screen.with_name("frame.xwd").write_bytes(frames[0])
        call("convert", screen.with_name("frame.xwd"), screenshot)


def race(bench: Bench, start: list[Word], track: str, screenshot: Path | None = None, limit: float = 300) -> Race:
    """Runs one race to its end, on a screen and with a home of its own."""
    home = bench.folder()
    xvfb = f"Xvfb -displayfd 1 -nolisten unix -noreset -screen 0 {SCREEN}x24 -fbdir".split()
    with running(*xvfb, home) as screen:
        assert screen.stdout
        environment = {"PATH": os.environ["PATH"], "HOME": str(home), "ALSOFT_DRIVERS": "null"}
        environment["DISPLAY"] = f":{screen.stdout.readline().strip()}"
        command = ["timeout", "-k10", str(limit), *start, f"--track={track}", *OPTIONS]
        ended = threading.Event()
        watcher = threading.Thread(target=_watch_screen, args=[home / "Xvfb_screen0", ended, screenshot])
        if screenshot:
            watcher.start()
        started = time.monotonic()
        done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
        seconds = time.monotonic() - started
        ended.set()
        if screenshot:
            watcher.join()
    output = done.stdout.decode(errors="replace")
    report = re.search(r"profile: Number of frames: \d+ time ([\d.]+)", output)
    if done.returncode != 0 or not report:
        raise Failure(f"the race ended with status {done.returncode} after {seconds:.0f} s:\n{output[-2000:]}")
    return Race(seconds, float(report[1]))
