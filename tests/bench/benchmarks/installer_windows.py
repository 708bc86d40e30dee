"""The reference game's Windows installer under Wine: signed, installed, played, updated and uninstalled."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from bench import meadow
from bench.benchmarks import windows
from bench.harness import BIN, ROOT, Bench, Failure, Word, call, need, progress, sprout_ops, wait_until
from bench.servers import free_port, serve

BUILT = windows.WINDOWS / "bin"
UNINSTALL_KEY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall"


def prepare() -> None:
    need("imagemagick", "osslsigncode")
    meadow.prepare()
    call(ROOT / "run", "windows")
    windows.prepare_wine()


def wine(*command: Word) -> str:
    # Not a pipe, which under Wine even a detached program would keep open.
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        done = subprocess.run(["wine", *command], stdin=subprocess.DEVNULL, stdout=output, stderr=output, check=False)
        output.seek(0)
        text = output.read()
    if done.returncode != 0:
        raise Failure(f"{command[0]} exited with {done.returncode}:\n{text[-2000:]}")
    return text


def publish(work: Path, cells: int) -> None:
    build = work / "build"
    build.mkdir()
    for name in ("meadow.exe", "sprout.dll", "sprout-world.dll"):
        shutil.copy(BUILT / name, build)
    call(BIN / "make-meadow", build, str(cells))
    call("convert", build / "overview.jpg", "-resize", "128x128", work / "icon.png")
    call("convert", build / "overview.jpg", "-resize", "960x", "-crop", "960x320+0+320", work / "banner.jpg")
    with (build / "sprout.toml").open("a") as config:
        config.write('\n[launcher]\nstudio = "Sprout"\nicon = "../icon.png"\nbanner = "../banner.jpg"\n')
    sprout_ops("keygen", work / "key")
    sprout_ops("publish", build, "--repo", work / "repo", "--version=1", "--key", work / "key", "--effort=fast")


def signed(installer: Path) -> Path:
    key, certificate, out = (installer.with_name(name) for name in ("sign.key", "sign.pem", "signed.exe"))
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=Sprout -addext extendedKeyUsage=codeSigning".split()
    call("openssl", *request, "-keyout", key, "-out", certificate)
    call("osslsigncode", "sign", "-certs", certificate, "-key", key, "-in", installer, "-out", out)
    call("osslsigncode", "verify", "-CAfile", certificate, "-in", out)
    return out


def self_update(work: Path, install: Path, port: int) -> bool:
    launcher = install / ".sprout/sprout.exe"
    newer = Path(shutil.copytree(BUILT / "programs-windows", work / "newer"))
    (newer / "newer.txt").touch()
    options: list[Word] = ["--platform=windows", "--programs", newer, "--effort=fast"]
    sprout_ops("programs", "--repo", work / "repo", "--key", work / "key", *options)
    with serve(work / "repo", work, port=port):
        wine(launcher, "update", install)
    wine(launcher, "status", install)
    daemon = json.loads((install / ".sprout/state.json").read_text())["daemon"]
    return Path(daemon.removeprefix("Z:")).with_name("newer.txt").exists()


def run(bench: Bench) -> None:
    work, port = bench.folder(), free_port()
    progress("making and publishing the world")
    publish(work, 12 if bench.short else meadow.CELLS)
    options: list[Word] = ["--repo", work / "repo", "--url", f"http://127.0.0.1:{port}", "--platform=windows", "--json"]
    made = json.loads(sprout_ops("installer", *options, "--out", work / "setup.exe"))
    installer, install = signed(work / "setup.exe"), work / "草地"
    bench.figure("the build", sum(path.stat().st_size for path in (work / "build").rglob("*")) / 1e6, "MB")
    bench.figure("Sprout's programs in the installer", made["programs_size"] / 1e6, "MB")
    bench.figure("the installer, signed and verified", installer.stat().st_size / 1e6, "MB", at_most=30)

    def in_menu() -> list[bool]:
        shortcuts = list(Path(os.environ["WINEPREFIX"], "drive_c/users").rglob("Meadow.lnk"))
        listed = subprocess.run(["wine", "reg", "query", UNINSTALL_KEY, "/s"], capture_output=True, check=False)
        return [bool(shortcuts), work.name.encode() in listed.stdout]

    def plays() -> bool:
        output = wine(install / ".sprout/sprout.exe", "play", install, "--", "--headless", "--seconds", "3")
        return bool(json.loads(next(line for line in output.splitlines() if line.startswith("{")))["frames"] > 0)

    wine(installer, "--to", install)
    bench.check("it installs with no server, into the Start menu and the list", all(in_menu()))
    bench.check("the game plays with no server", plays())
    bench.check("the programs update themselves", self_update(work, install, port))
    bench.check("the game plays on the new ones", plays())
    wine(install / ".sprout/sprout.exe", "--uninstall", "--yes")
    bench.check("uninstall leaves no folder, shortcut or key", not install.exists() and not any(in_menu()))
    temporary = Path(os.environ["WINEPREFIX"], "drive_c/users")
    wait_until(lambda: not [*work.glob(".sprout-*"), *temporary.rglob(".sprout-discarded-*")], "the programs' removal")
    call("wineserver", "--wait")  # it saves the registry as it ends
