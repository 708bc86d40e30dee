"""A live game's life, by the manual's own commands and settings, on the S3 server with a caching nginx in front."""

import subprocess
import time

import pytest
from bench import manual
from operations import iso
from programs import until, write_tree
from terminal import LAUNCH, Terminal, build

pytestmark = pytest.mark.only("linux")


def test_a_rollback_and_new_keys_reach_a_running_client_within_a_minute(world, bucket, s3):
    game = write_tree(build(world.root / "game", "1.0"), {"sprout.toml": LAUNCH})
    world.game = world.root / "installed"
    actual = {"s3://studio-games/kart": world.repo, "--repo repo": f"--repo {world.repo}", "2030-05-01T18:00Z": iso(3600)}

    def version_played():
        return world.sprout("play", world.game, "--update", typed=b"").stdout

    def sees(condition, seconds):
        return until(lambda: condition() or time.sleep(0.5), seconds)

    with (
        manual.cache_before(s3, world.repo, write_tree(world.root / "nginx", {})) as cache,
        Terminal(world.root, actual | {"https://cdn.example.com/kart": cache.front.url}) as terminal,
    ):
        world.sprout("play", game, "--record", world.root / "first.trace", typed=b"")
        terminal.follow("hosting.md", "A bucket")
        world.sprout("install", cache.front.url, world.game, "--trust", f"{world.key}.pub")
        assert version_played() == b"1.0\n"
        terminal.follow("ops.md", "Ship a patch")
        terminal.follow("ops.md", "Roll out in stages")
        sees(lambda: version_played() == b"1.2\n", 30)

        # Its check has just been made, so the next is as far off as can be.
        playing = world.start("sprout", "play", world.game, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert playing.stdout.readline() == b"1.2\n"
        deadline = time.monotonic() + 60
        terminal.follow("ops.md", "Roll back")
        terminal.follow("ops.md", "Every week")
        terminal.follow("security.md")
        sees(lambda: world.status()["update"] == "required", deadline - time.monotonic())
        assert world.status()["live"] == "1.1" and playing.poll() is None
        playing.communicate()
        assert world.sprout("play", world.game, typed=b"").stdout == b"1.1\n"
        assert len(cache.origin.replies()) < len(cache.front.replies())
