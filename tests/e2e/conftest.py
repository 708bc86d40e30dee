"""Fixtures that drive the real programs. SPROUT_BIN names their folder."""

import pytest
from programs import World


@pytest.fixture
def world(tmp_path):
    made = World(tmp_path)
    yield made
    made.close()
