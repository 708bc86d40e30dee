"""The runbook's own commands and settings, on the S3 server with a caching nginx in front."""

import os
import subprocess
import time

import pytest
from bench import runbook
from programs import BIN, Program, noise, until, write_tree

LAUNCH = 'name = "Kart"\n[launch]\ncommand = ["game"]\nmount = true\n'
GAME = Program(b'#!/bin/sh\ncd "$(dirname "$0")" && cat track >/dev/null && cat version && cat >/dev/null\n')
pytestmark = pytest.mark.only("linux")


def build(world, version):
    tree = {"game": GAME, "version": f"{version}\n", "track": noise(2_500_000, 1) + version.encode()}
    return write_tree(world.root / "build", tree | {"sprout.toml": LAUNCH})


def test_the_runbook_works_and_a_rollback_reaches_a_running_client_within_a_minute(world, bucket, s3):
    steps = runbook.blocks("sh")
    world.game = world.root / "installed"
    (scratch := world.root / "nginx").mkdir()

    def follow(title):
        since = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 60))
        given = {"REPO": world.repo, "URL": cache.front.url, "SINCE": since, "PATH": f"{BIN}:{os.environ['PATH']}"}
        subprocess.run(["bash", "-exc", steps.pop(title)], cwd=world.root, env=os.environ | given, check=True)

    def version_played():
        return world.sprout("play", world.game, "--update", typed=b"").stdout

    def sees(condition, seconds):
        return until(lambda: condition() or time.sleep(0.5), seconds)

    with runbook.cache_before(s3, world.repo, scratch) as cache:
        world.sprout("play", build(world, "1.0"), "--record", world.root / "first.trace", typed=b"")
        follow("First release")
        assert version_played() == b"1.0\n"
        build(world, "1.1")
        follow("A patch")
        build(world, "1.2")
        follow("Staged rollout")
        sees(lambda: version_played() == b"1.2\n", 30)

        # Its check has just been made, so the next is as far off as can be.
        playing = world.start("sprout", "play", world.game, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert playing.stdout.readline() == b"1.2\n"
        deadline = time.monotonic() + 60
        follow("Emergency rollback")
        follow("Lost key")
        follow("Every week")
        sees(lambda: world.status()["update"] == "required", deadline - time.monotonic())
        assert world.status()["live"] == "1.1" and playing.poll() is None
        playing.communicate()
        assert world.sprout("play", world.game, typed=b"").stdout == b"1.1\n"
        assert len(cache.origin.replies()) < len(cache.front.replies())
    assert not steps, "the runbook has commands that were not run"
