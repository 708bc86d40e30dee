"""Fixtures that drive the real programs.

SPROUT_BIN names the folder of the Linux ones. With SPROUT_PLATFORM=windows, `sprout` and `sproutd` are the Windows
programs under Wine, while the studio stays on Linux. `./run windows test` runs the tests marked `portable` that way.
"""

import contextlib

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
