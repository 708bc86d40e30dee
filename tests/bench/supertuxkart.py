"""SuperTuxKart 1.4, unmodified: its build, its release and its races."""

import contextlib
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import PIPE, STDOUT

from bench.harness import BIN, RESULTS, Bench, Failure, Word, call, need, package, progress, running, sprout_ops
from bench.installs import Published

CONFIG = Path(__file__).with_suffix(".toml")
TRACED_TRACK = "sandtrack"
VERSION = "1.4+dfsg-2"
FONTS = ["fonts-cantarell", "fonts-noto-color-emoji", "fonts-noto-core", "fonts-noto-ui-core"]
LIBRARIES = """libbluetooth3 libcurl3-gnutls libfreetype6 libharfbuzz0b libjpeg62-turbo libmbedcrypto7 libmcpp0
    libopenal1 libpng16-16 libsdl2-2.0-0 libsqlite3-0 libsquish0 libvorbisfile3 libgl1 libgl1-mesa-dri""".split()
SCREEN = "1024x640"
# Anisotropic filtering is slow in Mesa's software rasteriser, and changes nothing in what the game reads.
OPTIONS = f"""--screensize={SCREEN} --disable-dynamic-lights --disable-texture-compression --race-now --numkarts=4
    --seed=1 --profile-time=5 --anisotropic=0""".split()

# In the output of a race.
FIRST_FRAME = "shaders/sky.frag"
FINISHED = "profile: Number of frames"
OFFLINE = "The game is waiting for data"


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


@contextlib.contextmanager
def _screen(home: Path) -> Iterator[str]:
    with running(*f"Xvfb -displayfd 1 -nolisten unix -noreset -screen 0 {SCREEN}x24 -fbdir".split(), home) as xvfb:
        assert xvfb.stdout
        yield f":{xvfb.stdout.readline().strip()}"


def _photograph(home: Path, game: "subprocess.Popen[str]", screenshot: Path) -> None:
    """Saves the screen as it was a little before the game ended."""
    frames: list[bytes] = []
    while game.poll() is None:
        frames = [*frames[-2:], (home / "Xvfb_screen0").read_bytes()]
        time.sleep(1)
    if frames:
        (home / "frame.xwd").write_bytes(frames[0])
        call("convert", home / "frame.xwd", screenshot)


def race(bench: Bench, start: list[Word], track: str, screenshot: Path | None = None, finish: bool = True) -> float:
    """Runs one race, on a screen and with a home of its own, and returns the seconds until its first frame."""
    home = bench.folder()
    command = ["timeout", "-k10", "3600", "stdbuf", "-oL", *start, f"--track={track}", *OPTIONS]
    output, loading = "", None
    with _screen(home) as display, ThreadPoolExecutor() as pool:
        environment = {"PATH": os.environ["PATH"], "HOME": str(home), "DISPLAY": display, "ALSOFT_DRIVERS": "null"}
        started = time.monotonic()
        with subprocess.Popen(command, env=environment, stdout=PIPE, stderr=STDOUT, errors="replace") as game:
            photograph = pool.submit(_photograph, home, game, screenshot) if screenshot else None
            for line in game.stdout or []:
                output += line
                if loading is None and FIRST_FRAME in line:
                    loading = time.monotonic() - started
                if (loading and not finish) or OFFLINE in line:
                    game.terminate()
        if photograph:
            photograph.result()
    if loading is None or (finish and (game.returncode != 0 or FINISHED not in output)):
        raise Failure(f"the race ended early, with status {game.returncode}:\n{output[-2000:]}")
    return loading
