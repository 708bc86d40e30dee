"""A seeded sample of the fault sweep in tests/faults, and mishaps that it has no scenario for."""

import os
import re
import signal
import subprocess

import pytest
from faults.escapes import escaped_calls
from faults.games import DEPTH
from faults.mutants import MUTANTS, ROOT
from faults.resume import Download, fetched_again
from faults.rig import open_rig
from faults.sweep import Extent
from programs import BIN, needs_plain_build, noise, snapshot, until
from reader import install_without_fill, publish_reader, report, start_reader

pytestmark = pytest.mark.only("linux")


@needs_plain_build
def test_a_sample_of_faults_breaks_no_promise_and_no_call_gets_past_the_seam():
    with open_rig() as rig:
        scenarios = rig.scenarios()
        tallies = list(rig.sweep(scenarios, Extent((0, 0.004))))
        assert [story for tally in tallies for story in tally.broken] == []
        assert sum(tally.cases.total() for tally in tallies) > 80
        traced = [scenario for scenario in scenarios if scenario.name in ("update, store", "publish")]
        assert list(rig.each(escaped_calls, traced)) == [{}, {}]


@needs_plain_build
def test_a_resume_fetches_little_again_however_fast_the_line():
    with open_rig() as rig:
        for stops in rig.each(fetched_again, [Download(mode, 12_000_000, 1) for mode in DEPTH]):
            assert max(stops["power cut"] + stops["kill"]) <= 4_000_000


def test_each_mutant_still_fits_the_source():
    for mutant in MUTANTS:
        assert len(re.findall(mutant.pattern, (ROOT / mutant.source).read_text())) == 1, mutant.name


@pytest.mark.parametrize("page", range(4))
def test_damage_to_any_page_of_the_index_is_mended_with_no_download(world, page):
    tree = {"level": noise(200_000, 1)}
    world.publish("1", tree)
    world.install("--all")
    world.origin.stop()
    with (world.game / ".sprout/store/index.sqlite").open("r+b") as index:
        index.seek(page * 4096)
        assert index.read(1)
        index.seek(page * 4096)
        index.write(noise(4096, page))
    assert b"Nothing was damaged" in world.sprout("repair", world.game).stdout
    assert world.cat("level") == tree["level"]


def test_a_volume_with_neither_exclusive_renames_nor_hard_links_takes_an_install(world):
    build = world.publish("1", {"folder/file": b"bytes"})
    refusals = ["-e", "inject=renameat2:error=EINVAL", "-e", "inject=link:error=EPERM"]
    tracer = ["strace", "-f", "-o", world.root / "trace", "-e", "trace=renameat2,link", *refusals]
    install = [BIN / "sprout", "install", world.origin.url, world.game, "--trust", f"{world.key}.pub", "--plain"]
    subprocess.run([*tracer, *install], check=True, env=os.environ | {"LSAN_OPTIONS": "detect_leaks=0"})
    assert "EPERM" in (world.root / "trace").read_text()
    assert snapshot(world.game) == snapshot(build)


def test_a_draft_that_a_crash_left_is_removed_once_it_is_old(world):
    world.publish("1", {"file": b"bytes"})
    world.install()
    old, young = (world.game / ".sprout" / name for name in (".draft-0", ".draft-1"))
    old.touch()
    young.touch()
    os.utime(old, (0, 0))
    world.status()
    assert (old.exists(), young.exists()) == (False, True)


def test_a_game_that_dies_in_mid_request_frees_its_slot_while_another_carries_on(world):
    tree = {"first": noise(300_000, 1), "second": noise(300_000, 2)}
    publish_reader(world, world.player, tree)
    install_without_fill(world)
    world.origin.rate = 2_000

    def start_reading(name):
        known = set(world.processes("reader"))
        world.origin.take_bytes()
        launcher = start_reader(world, "read", name)
        until(lambda: any(exchange.is_pack for exchange in world.origin.log))
        return launcher, *until(lambda: set(world.processes("reader")) - known)

    def slots():
        with open(f"/proc/{daemon}/maps") as maps:
            return maps.read().count("sprout-rings")

    survivor, _ = start_reading("first")
    daemon = world.only_daemon()
    before = slots()
    doomed, game = start_reading("second")
    until(lambda: slots() == 2 * before)
    os.kill(game, signal.SIGKILL)
    doomed.wait(60)
    until(lambda: slots() == before)
    world.origin.rate = None
    assert survivor.communicate(timeout=60)[0].splitlines()[-1] == report("first", tree["first"])
