"""SuperTuxKart's Linux installer: its size, a minimal Debian root, and a race with no server."""

import filecmp
import json
import shutil
import time
from pathlib import Path

from bench import supertuxkart
from bench.harness import RESULTS, ROOT, Bench, Word, call, progress, sprout_ops
from bench.servers import free_port, serve

PLAYER = "1000:1000"
# Given a root and a command. The root's own files stay as they are: only its /home is written.
ENTER = f"""set -e; root=$1 home=$2; shift 2
mount --bind "$home" "$root/home"; mount -t proc proc "$root/proc"
exec chroot --userspec={PLAYER} "$root" env -i HOME=/home PATH=/usr/bin:/bin "$@" 2>&1"""


def minimal_root() -> Path:
    return Path(call(ROOT / "scripts/minimal_root.sh").strip())


def prepare() -> None:
    supertuxkart.prepare()
    minimal_root()


def in_minimal_root(bench: Bench, installer: Path, repo: Path, build: Path, port: int) -> None:
    home, root = bench.folder(), minimal_root()
    shutil.copy(installer, home / "setup")
    call("chown", "-R", PLAYER, home)

    def player(*command: Word) -> str:
        return call("unshare", "--mount", "sh", "-c", ENTER, "sh", root, home, *command)

    launcher, folder = "/home/Games/SuperTuxKart/.sprout/sprout", "/home/Games/SuperTuxKart"
    packages = player("dpkg-query", "-Wf", "${Package}\n").split()
    bench.note("packages in the minimal root", len(packages))
    bench.check("none is for development", not any(name.endswith("-dev") for name in packages))
    said = player("/home/setup")
    bench.check("it installs there, as user 1000, with no server", "Installed SuperTuxKart" in said)
    bench.check("it says that FUSE is missing, and offers --plain", "needs FUSE" in said and "--plain" in said)
    with serve(repo, bench.folder(), port=port):
        player("/home/setup", "--plain")
    game = home / "Games/SuperTuxKart"
    files = [path.relative_to(build) for path in build.rglob("*") if path.is_file()]
    same = all(filecmp.cmp(build / path, game / path, shallow=False) for path in files)
    bench.check(f"the plain install's {len(files):,} files are the build's", same)
    player(launcher, "uninstall", folder, "--yes")
    bench.check("uninstall leaves no file", [path.name for path in home.rglob("*") if path.is_file()] == ["setup"])


def run(bench: Bench) -> None:
    game = supertuxkart.published(bench)
    home, port = bench.folder(), free_port()
    installer, install = home / "setup", home / "game"
    options: list[Word] = ["--repo", game.repo, "--url", f"http://127.0.0.1:{port}", "--platform", "linux", "--json"]
    options += ["--icon", game.build / "data/supertuxkart_128.png"]
    made = json.loads(sprout_ops("installer", *options, "--out", installer))
    bench.figure("Sprout's programs in it", made["programs_size"] / 1e6, "MB")
    bench.figure("the installer", installer.stat().st_size / 1e6, "MB", at_most=30)

    progress("installing in a minimal Debian root")
    in_minimal_root(bench, installer, game.repo, game.build, port)

    progress("racing with no server")
    started = time.monotonic()
    call("env", f"HOME={home}", f"XDG_CACHE_HOME={home}", installer, "--to", install, "--no-menu-entry")
    bench.figure("installing takes", time.monotonic() - started, "s")
    screenshot = RESULTS / "installer-linux.png"
    play: list[Word] = [install / ".sprout/sprout", "play", install, "--"]
    loading = supertuxkart.race(bench, play, supertuxkart.TRACED_TRACK, screenshot)
    bench.check("the traced race runs to its end offline", loading > 0)
    bench.note("screenshot", screenshot.relative_to(ROOT))
