"""The game in games/, told what to do line by line."""

import subprocess
from collections import namedtuple
from pathlib import Path

from programs import until

HIGH, NORMAL, LOW = 1, 2, 3
KNOWN, COUNTING, NO_RATE, OFFLINE = range(4)
NOT_FOUND, NETWORK = 2, 7
COARSEST = 0xFFFFFFFF

Need = namedtuple("Need", "path tag level offset size", defaults=("-", "-", 0, 0, 0))
Forecast = namedtuple("Forecast", "status outlook playable complete playable_bytes complete_bytes ahead rate")


class Obedient:
    def __init__(self, world, folder=None):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        self.process = world.start("sprout", "play", folder or world.game, "--", "obey", **pipes)
        self.process.stdout.readline()

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.process.stdin.close()
        assert failure or self.process.wait(30) == 0

    def tell(self, *words):
        print(*words, sep="\t", file=self.process.stdin, flush=True)

    def answer(self):
        return self.process.stdout.readline().rstrip("\n")

    def ask(self, *words):
        self.tell(*words)
        return self.answer()

    def event(self):
        status, _, text = self.ask("event").partition(" ")
        return int(status), text

    def prefetch(self, path, priority=NORMAL):
        assert self.ask("prefetch", priority, path) == "0"

    def real_path(self, name, command="path"):
        assert self.ask(command, NORMAL, name) == "0"
        status, text = self.event()
        assert status == 0, text
        return Path(text.removeprefix("Z:"))

    def glance(self, *needs, priority=NORMAL):
        return Forecast(*map(float, self.ask("forecast", priority, *(word for need in needs for word in need)).split()))

    def forecast(self, *needs, when=lambda got: got.status or got.outlook != COUNTING, **options):
        return until(lambda: when(got := self.glance(*needs, **options)) and got)
