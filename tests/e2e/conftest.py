"""Fixtures that drive the real programs.

SPROUT_BIN names the folder of the Linux ones. With SPROUT_PLATFORM=windows, `sprout` and `sproutd` are the Windows
programs under Wine, while the studio stays on Linux. `./run windows test` runs the tests marked `portable` that way.
"""

import contextlib
import os
from pathlib import Path

import pytest
from platforms import PLAYER, WINDOWS, wine_running
from programs import World


def pytest_configure(config):
    config.addinivalue_line("markers", "portable: runs under Wine as well")
    config.addinivalue_line("markers", "only(platform): needs this platform's programs")


def pytest_collection_modifyitems(config, items):
    others = [item for item in items if any(mark.args != (PLAYER.name,) for mark in item.iter_markers("only"))]
    config.hook.pytest_deselected(items=others)
    items[:] = [item for item in items if item not in others]


@pytest.fixture(scope="session")
def platform():
    """The player's."""
    with wine_running() if PLAYER is WINDOWS else contextlib.nullcontext():
        yield PLAYER


@pytest.fixture
def world(tmp_path, platform):
    made = World(tmp_path, platform)
    yield made
    made.close()


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    from bench.bucket import s3_server

    if not (program := os.environ.get("SPROUT_S3_SERVER")):
        pytest.skip("needs an S3 server: set SPROUT_S3_SERVER to what scripts/s3_server.sh prints")
    with s3_server(Path(program), tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture
def bucket(world, s3, monkeypatch):
    """Moves the world's repo into a new bucket, and returns the bucket's name."""
    for name, value in s3.environment().items():
        monkeypatch.setenv(name, value)
    name = s3.new_bucket()
    world.repo = f"s3://{name}/game"
    return name
