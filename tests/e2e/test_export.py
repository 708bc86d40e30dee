"""`sprout export`: the whole release as plain files."""

import pytest
from programs import LEAN, noise, snapshot, until, write_tree
from test_install import ODD

pytestmark = pytest.mark.portable

RULES = '[[rule]]\nmatch = "zeros"\npriority = "on-demand"\n[[rule]]\nmatch = "small/1*"\ntags = ["lang:de"]\n'


@pytest.mark.portable
@pytest.mark.parametrize("how", [[], ["--plain"]])
def test_export_writes_the_whole_release(world, how):
    build = world.publish("1", ODD, LEAN + RULES)
    world.install("--skip-tag", "lang:de", *how)
    out = world.root / "导出 out"
    world.sprout("export", world.game, out)
    assert snapshot(out) == snapshot(build)
    assert not (out / ".sprout").exists()


def test_what_export_fetches_stays_in_the_store(world):
    build = world.publish("1", ODD)
    world.install()
    world.sprout("export", world.game, world.root / "first")
    world.origin.stop()
    world.sprout("export", world.game, world.root / "second")
    assert snapshot(world.root / "second") == snapshot(build)
    assert world.status()["complete"]


def test_export_refuses_a_folder_that_holds_something(world):
    world.publish("1", {"a": b"game"})
    world.install()
    out = write_tree(world.root / "out", {"a": b"mine"})
    assert "not empty" in world.sprout("export", world.game, out, ok=False).stderr
    assert [path.read_bytes() for path in out.iterdir()] == [b"mine"]
    assert "Sprout's own" in world.sprout("export", world.game, world.game / ".sprout/out", ok=False).stderr


def test_an_interrupted_export_resumes(world):
    build = world.publish("1", {"a": noise(3_000_000, 1), "b": b"b"}, LEAN + '[[rule]]\nmatch = "a"\ntags = ["hd"]\n')
    world.install("--plain", "--skip-tag", "hd")
    out = world.root / "out"
    world.origin.rate = 2_000_000
    exporting = world.start("sprout", "export", world.game, out)
    until(lambda: sum(path.stat().st_size for path in out.glob(".sprout-export/staging/**/*")) > 1_000_000)
    exporting.kill()
    world.kill_daemons()
    world.origin.rate = None
    world.origin.take_bytes()
    world.sprout("export", world.game, out)
    assert snapshot(out) == snapshot(build)
    assert world.origin.take_bytes() < 2_200_000
