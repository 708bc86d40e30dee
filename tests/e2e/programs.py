"""A studio, a web server and a player, all in one test's folder."""

import json
import os
import pty
import random
import shutil
import signal
import stat
import struct
import subprocess
import tempfile
import time
import zlib
from pathlib import Path

import pytest
from origin import Origin
from platforms import LINUX, PLAYER, WINDOWS

BIN = LINUX.bin
# All of this budget is reserved for Sprout's programs, so only what is needed is in the boot set.
LEAN = 'boot_budget = "6MB"\n'
SANITISED = BIN.parent.name in ("asan", "tsan")
# Only a sanitised program can load a sanitised library, and a sanitizer brings a thread and interposed calls of its own.
needs_plain_build = pytest.mark.skipif(SANITISED, reason="a sanitizer is in the way")


def noise(size, seed):
    return random.Random(seed).randbytes(size)


def prose(size, seed):
    chance = random.Random(seed)
    words = [chance.randbytes(4).hex() for _ in range(300)]
    return " ".join(chance.choices(words, k=size // 9 + 1)).encode()[:size]


def encode_png(width, height, rows, level=-1):
    """An RGB image. Each of `rows` starts with its filter's byte."""
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(b"".join(rows), level), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


def noisy_png(side, seed):
    return encode_png(side, side, (b"\0" + noise(3 * side, seed * side + row) for row in range(side)))


class Link(str):
    """In a tree: a symbolic link to this target."""


class Program(bytes):
    """In a tree: an executable file."""


def write_tree(root, tree):
    """`tree` maps paths to bytes, text, a Link, a Program, or None for a folder."""
    root.mkdir(parents=True, exist_ok=True)
    for name, content in tree.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.mkdir(exist_ok=True)
        elif isinstance(content, Link):
            path.symlink_to(content)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            path.chmod(0o755 if isinstance(content, Program) else 0o644)
    return root


def snapshot(root):
    """Every path below `root`, but Sprout's own, with its kind, mode and contents.

    For a Windows player it is what Windows keeps of them: links are followed, and no file is marked as a program.
    """
    found = {}
    windows = PLAYER is WINDOWS
    for folder, folders, files in os.walk(root, followlinks=windows):
        if Path(folder) == root:
            folders[:] = [name for name in folders if name != ".sprout"]
            files = [name for name in files if name != "sprout.toml"]
        for name in folders + files:
            path = Path(folder, name)
            if windows and not path.exists():
                continue
            mode = stat.S_IFMT(path.stat().st_mode) if windows else path.lstat().st_mode
            content = os.readlink(path) if stat.S_ISLNK(mode) else None if stat.S_ISDIR(mode) else path.read_bytes()
            found[str(path.relative_to(root))] = (stat.filemode(mode), content)
    return found


def clock(offset):
    """The environment of a program whose clock is wrong by `offset`, such as "+2y" or "-30d"."""
    faked = {"LD_PRELOAD": "/usr/$LIB/faketime/libfaketimeMT.so.1", "FAKETIME": offset}
    return faked | {"DONT_FAKE_MONOTONIC": "1", "ASAN_OPTIONS": "verify_asan_link_order=0"}


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)
    return value


def close_terminal(ours, theirs):
    """Returns all that it showed. Output reaches our end a little later and in parts, so a mark ends it."""
    os.write(theirs, b"\0")
    shown = b""
    while b"\0" not in shown:
        shown += os.read(ours, 10_000)
    os.close(ours)
    os.close(theirs)
    return shown.decode()


class World:
    def __init__(self, root, player):
        self.root = root
        self.player = player
        self.studio = LINUX
        self.key = root / "studio.key"
        self.repo = root / "repo"
        self.game = root / "game"
        self.started = []
        self.ops("keygen", self.key)
        self.origin = Origin(self.repo)

    def command(self, program, arguments):
        return [*(self.studio if program == "sprout-ops" else self.player).command(program), *map(str, arguments)]

    def run(self, program, *arguments, ok=True, env=None, typed=None):
        # Not a pipe, which under Wine even a detached sproutd would keep open.
        with tempfile.TemporaryFile() as errors:
            options = {"input": typed, "stdout": subprocess.PIPE, "stderr": errors, "env": os.environ | (env or {})}
            result = subprocess.run(self.command(program, arguments), timeout=120, **options)
            errors.seek(0)
            result.stderr = errors.read().decode(errors="replace")
        assert ok is None or (result.returncode == 0) == ok, f"exit {result.returncode}: {result.stderr}"
        return result

    def start(self, program, *arguments, **options):
        self.started.append(subprocess.Popen(self.command(program, arguments), **options))
        return self.started[-1]

    def ops(self, *arguments, **options):
        return self.run("sprout-ops", *arguments, **options)

    def sprout(self, *arguments, **options):
        return self.run("sprout", *arguments, **options)

    def on_terminal(self, typed, *arguments):
        """Runs `sprout` for someone who types this, and returns what they see."""
        ours, theirs = pty.openpty()
        os.write(ours, typed)
        subprocess.run(self.command("sprout", arguments), stdin=theirs, stderr=theirs, timeout=120)
        return close_terminal(ours, theirs)

    def publish(self, version, tree, config=LEAN, *arguments):
        """Returns the build's folder."""
        build = self.root / f"build-{version}"
        shutil.rmtree(build, ignore_errors=True)
        write_tree(build, {**tree, "sprout.toml": 'name = "Game"\n' + config})
        self.ops("publish", build, "--repo", self.repo, "--version", version, "--key", self.key, *arguments)
        return build

    def promote(self, version, *arguments):
        self.ops("promote", version, "--repo", self.repo, "--key", self.key, *arguments)

    def install(self, *arguments, folder=None, **options):
        folder = folder or self.game
        return self.sprout("install", self.origin.url, folder, "--trust", f"{self.key}.pub", *arguments, **options)

    def status(self):
        return json.loads(self.sprout("status", self.game, "--json").stdout)

    def top(self, *arguments):
        return json.loads(self.sprout("top", self.game, "--json", *arguments).stdout)

    def diff(self, old, new):
        return json.loads(self.ops("diff", old, new, "--repo", self.repo, "--json").stdout)

    def installed_files(self, kind):
        """A snapshot of the game, which was installed with `kind`: "--plain" or "--all"."""
        if kind == "--plain":
            return snapshot(self.game)
        self.sprout("export", self.game, out := Path(tempfile.mkdtemp(dir=self.root)))
        return snapshot(out)

    def cat(self, path):
        return self.sprout("cat", self.game, path).stdout

    def mount(self):
        """Returns the mount's folder."""
        process = self.start("sprout", "mount", self.game, stdout=subprocess.PIPE)
        return Path(process.stdout.readline().decode().rstrip("\n"))

    def daemons(self):
        """The ids of the sproutd processes that serve installs in this test's folder."""
        return self.processes("sproutd")

    def only_daemon(self):
        """Waits until there is just one, as two clients may each have started one."""
        return until(lambda: len(found := self.daemons()) == 1 and found)[0]

    def processes(self, program):
        """The ids of those whose command line names something in this test's folder."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                words = (process / "cmdline").read_bytes().decode(errors="replace").split("\0")
            except OSError:
                continue
            paths = [word.removeprefix("Z:").replace("\\", "/") for word in words]
            if Path(paths[0]).stem == program and any(path.startswith(f"{self.root}/") for path in paths):
                found.append(int(process.name))
        return found

    def kill_daemons(self):
        for daemon in self.daemons():
            try:
                os.kill(daemon, signal.SIGKILL)
            except ProcessLookupError:
                pass

    def end_daemons(self):
        until(lambda: self.kill_daemons() or not self.daemons())

    def remove_install(self):
        self.end_daemons()
        shutil.rmtree(self.game)

    def copy_install(self, name):
        self.end_daemons()
        return shutil.copytree(self.game, self.root / name, symlinks=True, ignore=shutil.ignore_patterns("socket"))

    def close(self):
        for process in self.started:
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
        self.kill_daemons()
        self.origin.stop()
