"""Types the manual's commands into a shell, as its reader would, with a small game at hand."""

import contextlib
import os
import re
import signal
import subprocess

from bench.manual import samples
from installers import png
from programs import BIN, Program, noise, write_tree

# It says its version, and plays until its input ends.
GAME = Program(b'#!/bin/sh\ncd "$(dirname "$0")" && cat levels/1 >/dev/null && cat version && cat >/dev/null\n')
LAUNCH = 'name = "Kart"\n[launch]\ncommand = ["kart"]\nmount = true\n'
KEEP_EXPORTS = "touch ~/exports; . ~/exports; trap 'export -p >~/exports' EXIT"  # from one block to the next


def build(folder, version):
    levels = {"levels/1": noise(2_500_000, 1) + version.encode(), "levels/2": noise(100_000, version)}
    return write_tree(folder, {"kart": GAME, "version": f"{version}\n", "art/hero.png": png(256, 256), **levels})


class Terminal(contextlib.ExitStack):
    """`actual` maps the manual's example addresses and paths to the test's. Closing it ends what `&` left running."""

    def __init__(self, folder, actual=()):
        super().__init__()
        self.folder, self.actual = folder, dict(actual)
        self.home = write_tree(folder / "home", {})
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        self.env |= {"HOME": str(self.home), "PATH": f"{BIN}:{os.environ['PATH']}", "no_proxy": "*"}

    def follow(self, page, heading=None):
        """Runs a page's commands in order, or those under one heading, and returns the lines that they print."""
        blocks = samples(page, "sh", under=heading)
        assert blocks, f"{page} has no commands under {heading}"
        return [line for code in blocks for line in self.run(code).splitlines()]

    def run(self, code):
        for example, actual in self.actual.items():
            code = code.replace(example, str(actual))
        assert not re.search(r"example\.com|studio-games|\b8000\b", code), "an example address has no local one"
        if publishes := re.search(r"publish game .*--version (\S+)", code):
            build(self.folder / "game", publishes[1])

        with (self.folder / "printed").open("w+") as printed:
            options = {"cwd": self.folder, "env": self.env, "stdin": subprocess.DEVNULL, "stdout": printed}
            command = ["timeout", "120", "bash", "-euo", "pipefail", "-c", f"{KEEP_EXPORTS}; set -x\n{code}"]
            shell = subprocess.Popen(command, start_new_session=True, **options)
            self.callback(shell.wait)
            self.callback(os.killpg, shell.pid, signal.SIGTERM)
            # Not reaped yet, so that its group's id cannot pass to a stranger.
            ended = os.waitid(os.P_PID, shell.pid, os.WEXITED | os.WNOWAIT)
        text = (self.folder / "printed").read_text()
        (self.folder / "printed").unlink()  # a server may still write to it
        assert ended.si_status == 0, text
        return text
