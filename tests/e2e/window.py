"""Drives the real window on a virtual screen, by the keyboard, and reads its state from its title.

With SPROUT_SCREENSHOTS=FOLDER, each state that a test names is also saved there as a PNG.
"""

import contextlib
import json
import os
import select
import subprocess
import time
from pathlib import Path

from installers import environment
from programs import until

SOURCE = Path(__file__).resolve().parents[2] / "launcher/window"
LOCALES = {"en": "en_GB.UTF-8", "zh-Hans": "zh_CN.UTF-8", "zh-Hant": "zh_TW.UTF-8"}


def texts(language):
    return json.loads((SOURCE / f"languages/{language}.json").read_text(encoding="utf-8"))


@contextlib.contextmanager
def virtual_screen():
    """Yields the value for DISPLAY."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1280x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield ":" + server.stdout.readline().strip()
        finally:
            server.terminate()


class Window:
    """The game shares its standard streams, so `process` also leads to the game."""

    def __init__(self, world, display, command, language="en", scale=1):
        self.texts = texts(language)
        self.prefix = language + ("" if scale == 1 else f"-{scale}x")
        self.env = environment(world, DISPLAY=display, LANGUAGE=LOCALES[language], FLTK_SCALING_FACTOR=str(scale))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        self.process = subprocess.Popen(command, env=self.env, **pipes)
        world.started.append(self.process)
        self.id = until(lambda: self.xdotool("search", "--onlyvisible", "--class", "sprout-window"))
        self.xdotool("windowfocus", "--sync", self.id)

    def xdotool(self, *words):
        env = self.env | {"LC_ALL": "C.UTF-8"}
        done = subprocess.run(["xdotool", *map(str, words)], env=env, capture_output=True, check=False, timeout=30)
        return done.stdout.decode().strip()

    def title(self):
        return self.xdotool("getwindowname", self.id)

    def shows(self, key, *values, shot=None):
        """Waits until the title ends in the first line of that text."""
        wanted = self.texts[key].format(*values, "", "").split("\n")[0]
        try:
            until(lambda: self.title().split(" – ")[-1] == wanted or self.pause())
        except AssertionError:
            self.shoot("failed")
            raise AssertionError(f"the title is '{self.title()}', not '{wanted}'") from None
        if shot:
            self.shoot(shot)

    def pause(self):
        if self.process.poll() is not None:
            raise ChildProcessError(f"the window ended with {self.process.returncode}")
        time.sleep(0.03)

    def shoot(self, name):
        if folder := os.environ.get("SPROUT_SCREENSHOTS"):
            time.sleep(1.2)  # for the speed to be known
            command = ["import", "-window", self.id, f"{folder}/{self.prefix}-{name}.png"]
            subprocess.run(command, env=self.env, check=True, timeout=20)

    def pixel(self, x, y):
        command = ["import", "-window", self.id, "-crop", f"1x1+{x}+{y}", "-depth", "8", "rgb:-"]
        return subprocess.run(command, env=self.env, check=True, timeout=20, capture_output=True).stdout

    def press(self, *keys):
        self.xdotool("key", *keys)

    def tab(self, count, *keys):
        """Moves the focus on, or back if `count` is negative, and presses the keys."""
        self.press(*["Tab" if count > 0 else "shift+Tab"] * abs(count), *keys)

    def type(self, text):
        self.xdotool("type", "--delay", 2, "--", text.replace("\n", "\r"))

    def click(self, x, y):
        self.xdotool("mousemove", "--window", self.id, x, y, "click", 1)

    def open_settings(self, shot=None):
        self.press("ctrl+comma")
        self.shows("settings.title", shot=shot)

    def catch_up(self):
        """Returns once the window shows what has happened so far, with the focus on its main button."""
        title = self.title()
        self.open_settings()
        self.press("Escape")
        until(lambda: self.title() == title or self.pause())

    def game_says(self):
        assert select.select([self.process.stdout], [], [], 30)[0], f"no game started: {self.title()}"
        return self.process.stdout.readline().decode().strip()

    def end_game(self, code=0):
        self.process.stdin.write(f"{code}\n".encode())

    def close(self):
        self.press("ctrl+q")
        assert self.process.wait(30) == 0
