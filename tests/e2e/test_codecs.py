"""Archives that are cut at their members, and runs of deltas that are joined."""

import io
import zipfile

import pytest
from programs import LEAN, noise, snapshot


def archive(members, year):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in members.items():
            with zipped.open(zipfile.ZipInfo(name, (year, 1, 1, 0, 0, 0)), "w", force_zip64=True) as member:
                member.write(content)
    return out.getvalue()


def test_untouched_members_are_not_sent_again_even_with_no_patch(world):
    members = {f"level-{i}": noise(30_000, i) for i in range(30)}
    config = LEAN + "delta_releases = 0\n"
    world.publish("1", {"game.dat": archive(members, 2020)}, config)
    world.install("--all")
    fresh = archive({"new": noise(30_000, 99), **dict(reversed(members.items()))}, 2021)
    world.publish("2", {"game.dat": fresh}, config)
    world.origin.take_bytes()
    world.sprout("update", world.game, "--all")
    assert world.origin.take_bytes() < 45_000
    assert world.cat("game.dat") == fresh


@pytest.mark.portable
@pytest.mark.parametrize("kind", ["--all", "--plain"])
def test_a_slow_line_takes_one_solid_delta_for_files_that_resemble_each_other(world, kind):
    world.publish("1", {"old": noise(100_000, 9)}, LEAN)
    world.origin.rate = 200_000
    world.install(kind)
    build = world.publish("2", {f"{i:02}": noise(50_000, i % 3) + bytes([i]) for i in range(18)}, LEAN)
    assert world.diff(1, 2)["complete_plain"] > 400_000
    world.origin.take_bytes()
    world.sprout("update", world.game, "--all")
    assert world.origin.take_bytes() < 170_000
    assert world.installed_files(kind) == snapshot(build)
