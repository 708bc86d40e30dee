"""The .deb in a minimal Debian root, an install from a clone, and the Windows zip under Wine."""

import shutil
from collections.abc import Callable
from pathlib import Path

from bench import outside
from bench.benchmarks import windows
from bench.benchmarks.installer_linux import minimal_root
from bench.benchmarks.installer_windows import wine
from bench.harness import CACHE, ROOT, Bench, Word, call, need, progress
from bench.servers import free_port, serve

PACKAGES = ROOT / "build/packages"
DEPENDENCIES = CACHE / "deb-dependencies"
# Given a root, a folder that is to have the same path in it, and a command.
ENTER = """set -e; root=$1 work=$2; shift 2
mkdir -p "$root$work"; mount --bind "$work" "$root$work"; mount -t proc proc "$root/proc"
exec chroot "$root" env -i HOME="$work" PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive "$@" 2>&1"""

Runner = Callable[..., str]


def built(pattern: str) -> Path:
    (file,) = PACKAGES.glob(pattern)
    return file


def prepare() -> None:
    need("git", "unzip")
    call(ROOT / "run", "package")
    windows.prepare_wine()
    # What apt would fetch for the package in the minimal root, as the benchmark itself has no network.
    shutil.rmtree(DEPENDENCIES, ignore_errors=True)
    (DEPENDENCIES / "partial").mkdir(parents=True)
    state = [f"-oDir::State::status={minimal_root()}/var/lib/dpkg/status", f"-oDir::Cache::archives={DEPENDENCIES}"]
    fetch: list[Word] = [*state, "install", "--download-only", "--no-install-recommends", built("*.deb")]
    call("bash", "-c", '. "$0" && private_apt bookworm-security "$@"', ROOT / "scripts/common.sh", *fetch)


def make_game(work: Path, prefix: Path, platform: str = "linux", *options: Word) -> Path:
    outside.configure(work / "binaries", [], f"-DCMAKE_PREFIX_PATH={prefix}", *options)
    return outside.make_build(work / "binaries", work / "build", platform)


def ship(bench: Bench, name: str, build: Path, ops: Runner, sprout: Runner, player: Runner, platform: str) -> None:
    """Publishes, installs and plays; then `player`, who has no Sprout, does so from an installer."""
    work, port = build.parent, free_port()
    key, repo, url, setup = work / "key", work / "repo", f"http://127.0.0.1:{port}", work / "setup.exe"
    ops("keygen", key)
    ops("publish", build, "--repo", repo, "--version=1", "--key", key)
    with serve(repo, work, port=port):
        sprout("install", url, work / "game", "--trust", f"{key}.pub")
        bench.check(f"{name}: it publishes, installs and plays", outside.plays(sprout("play", work / "game")))
        ops("installer", "--repo", repo, "--url", url, "--out", setup, "--platform", platform, "--effort=fast")
        setup.chmod(0o755)
        player(setup, "--to", work / "own", "--no-menu-entry")
        starter = work / "own/.sprout" / ("sprout.exe" if platform == "windows" else "sprout")
        bench.check(f"{name}: its installer's game plays", outside.plays(player(starter, "play", work / "own")))
    other = "linux" if platform == "windows" else "windows"
    said = ops("programs", "--repo", repo, "--key", key, "--platform", other, "--effort=fast")
    bench.check(f"{name}: it has the programs for {other} too", f"for {other}" in said)


def program(runner: Runner, path: Word) -> Runner:
    return lambda *words: runner(path, *words)


def copy_of_minimal_root(bench: Bench, work: Path) -> Runner:
    root = bench.folder() / "root"
    call("cp", "--archive", minimal_root(), root)
    return lambda *command: call("unshare", "--mount", "sh", "-c", ENTER, "sh", root, work, *command)


def from_deb(bench: Bench) -> None:
    work = bench.folder()
    studio, player = copy_of_minimal_root(bench, work), copy_of_minimal_root(bench, work)
    debs = [shutil.copy(file, work) for file in (built("*.deb"), *DEPENDENCIES.glob("*.deb"))]
    bench.figure("the .deb", built("*.deb").stat().st_size / 1e6, "MB")
    bench.note("packages that it brings into a minimal root", len(debs) - 1)
    studio("apt-get", "install", "--yes", "--no-install-recommends", *debs)
    call("dpkg-deb", "--extract", built("*.deb"), work / "unpacked")  # the root has no compiler
    build = make_game(work, work / "unpacked/usr")
    ship(bench, ".deb", build, program(studio, "sprout-ops"), program(studio, "sprout"), player, "linux")
    studio("apt-get", "purge", "--yes", "sprout")
    bench.check(".deb: removing it leaves nothing", studio("find", "/usr", "/etc", "-iname", "*sprout*") == "")


def from_clone(bench: Bench) -> None:
    work = bench.folder()
    clone, prefix = work / "sprout", work / "prefix"
    call("git", "clone", outside.git_url(work / "sprout.git"), clone)
    for verb in "build", "windows":
        # Set for Wine and by Python, these would make ccache miss.
        call("env", "--unset=LC_ALL", "--unset=LC_CTYPE", clone / "run", verb)
    call("cmake", "--install", clone / "build", "--prefix", prefix)
    shutil.rmtree(clone)
    ops, sprout = program(call, prefix / "bin/sprout-ops"), program(call, prefix / "bin/sprout")
    ship(bench, "clone", make_game(work, prefix), ops, sprout, copy_of_minimal_root(bench, work), "linux")


def from_zip(bench: Bench) -> None:
    unpacked = bench.folder()
    bench.figure("the zip", built("*.zip").stat().st_size / 1e6, "MB")
    call("unzip", built("*.zip"), "-d", unpacked)
    prefix = unpacked / built("*.zip").stem
    ops, sprout = program(wine, prefix / "bin/sprout-ops.exe"), program(wine, prefix / "bin/sprout.exe")
    for name, processor, sdk in ("zip", "x86_64", prefix), ("zip, 32-bit", "i686", prefix / "x86"):
        cross = ["-DCMAKE_SYSTEM_NAME=Windows", f"-DCMAKE_C_COMPILER={processor}-w64-mingw32-gcc-posix"]
        ship(bench, name, make_game(bench.folder(), sdk, "windows", *cross), ops, sprout, wine, "windows")
    call("wineserver", "--wait")


def run(bench: Bench) -> None:
    for what, check in ("the .deb", from_deb), ("the zip", from_zip), ("a clone", from_clone):
        progress(f"installing from {what}")
        check(bench)
