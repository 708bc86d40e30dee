"""Updates that go through transforms, and the plain way round them."""

import gzip
import io
import zipfile

import pytest
from operations import update
from programs import LEAN, clock, encode_png, noise, prose, snapshot

SLOW = 200_000


def picture(seed, level, side=150):
    """The pixels go by the seed, and the file's bytes by the level too."""
    pixels = bytes(byte % 16 for byte in noise(3 * side * side, seed))
    lines = (pixels[at : at + 3 * side] for at in range(0, len(pixels), 3 * side))
    return encode_png(side, side, (bytes([level % 2]) + row(line, level) for line in lines), level)


def row(samples, level):
    return bytes((a - b) % 256 for a, b in zip(samples, bytes(3) + samples)) if level % 2 else samples


def archive(members, method):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as zipped:
        for name, content in members.items():
            zipped.writestr(zipfile.ZipInfo(name), content, method)
    return out.getvalue()


def game(version):
    text = f"version {version}\n".encode() * version + prose(100_000, 1)
    members = {"same.txt": prose(9000, 2), f"v{version}/level.txt": text, "art.png": picture(1, 5 + version)}
    return {
        "art.png": picture(2, 5 + version),
        "level.gz": gzip.compress(text[::-1] + text[:20], mtime=0),
        f"deflated-{version}.pk3": archive(members, zipfile.ZIP_DEFLATED),
        "stored.wz": archive({"art.png": picture(3, 5 + version)}, zipfile.ZIP_STORED),
    }


def installed_then_published(world, *options, tree=game, config=LEAN):
    world.publish("1", tree(1), config)
    world.origin.rate = SLOW
    world.install(*options)
    build = world.publish("2", tree(2), config)
    world.origin.take_bytes()
    return build


@pytest.mark.portable
@pytest.mark.parametrize("kind", ["--all", "--plain"])
def test_a_slow_line_takes_rebuilds(world, kind):
    build = installed_then_published(world, kind)
    told = world.diff(1, 2)
    assert told["complete"] < 10_000 and told["complete_plain"] > 100_000
    world.sprout("update", world.game, "--all")
    assert world.origin.take_bytes() < 15_000
    assert world.installed_files(kind) == snapshot(build)
    world.ops("verify", "--repo", world.repo)


def test_a_rebuild_that_yields_other_bytes_gives_way_to_the_plain_delta(world):
    # Its stream is stored, so other pixels still make a file of the right size.
    installed_then_published(world, "--all", tree=lambda version: {"art.png": picture(version, 0)})
    world.copy_install("twin")
    world.sprout("update", world.root / "twin", "--all")
    rebuild = max(world.origin.log, key=lambda exchange: exchange.sent)
    needed = world.origin.take_bytes()
    assert needed < 0.7 * len(picture(2, 0))

    def change_the_last_pixels(exchange):
        if exchange.asked.get("Range") == rebuild.asked["Range"]:
            exchange.body = exchange.body[:-500] + bytes(100) + exchange.body[-400:]

    world.origin.tamper = change_the_last_pixels
    world.sprout("update", world.game, "--all")
    assert world.origin.take_bytes() > 1.8 * needed
    assert world.cat("art.png") == picture(2, 0)


def test_an_update_goes_on_plainly_once_rebuilds_keep_failing(world):
    def gallery(version):
        return {f"{i}.png": picture(10 * version + i, 6, side=270) for i in range(5)}

    world.publish("1", gallery(1), LEAN)
    world.install("--all")
    world.publish("2", gallery(2), LEAN)
    plain = world.diff(1, 2)["complete_plain"]
    pack = max((world.repo / "packs").iterdir(), key=lambda each: each.stat().st_size)
    damaged = bytearray(pack.read_bytes())
    for at in range(50_000, 500_000, 50_000):  # the rebuilds come first
        damaged[at : at + 100] = bytes(100)
    pack.write_bytes(damaged)
    world.origin.rate = SLOW
    world.origin.take_bytes()
    world.sprout("update", world.game, "--all")
    assert world.origin.take_bytes() > plain + 200_000
    assert all(world.cat(path) == content for path, content in gallery(2).items())


def test_a_player_without_the_old_files_takes_chunks(world):
    config = LEAN + '[[rule]]\nmatch = "*"\npriority = "on-demand"\n'
    installed_then_published(world, config=config)
    world.origin.rate = None
    world.sprout("update", world.game, "--all")
    assert all(world.cat(path) == content for path, content in game(2).items())


@pytest.mark.parametrize(
    "setting, options, plain",
    [
        ("transforms = false", [], {"art.png", "level.gz"}),
        ("transforms.png = false", [], {"art.png"}),
        ("", ["--effort", "fast"], {"art.png", "level.gz"}),
    ],
)
def test_transforms_can_be_turned_off(world, setting, options, plain):
    for version in (1, 2):
        level = gzip.compress(b"x" * 999 * version + prose(90_000, 1))
        files = {"art.png": game(version)["art.png"], "level.gz": level}
        world.publish(str(version), files, LEAN + setting, *options)
    assert {file["path"] for file in world.diff(1, 2)["files"] if file["bytes"] > 5000} == plain


def test_an_unknown_transform_is_refused(world):
    build = world.publish("1", {"a": "a"})
    (build / "sprout.toml").write_text("[transforms]\njpeg = false\n")
    refusal = world.ops("publish", build, "--repo", world.repo, "--version", 2, "--key", world.key, ok=False).stderr
    assert "sprout.toml:2" in refusal and "deflate" in refusal


def rebuilds_on_a_slow_line(world, kind, version):
    world.origin.rate = SLOW
    world.origin.take_bytes()
    assert update(world, "--all") == version
    assert world.origin.take_bytes() < 15_000
    assert world.installed_files(kind) == snapshot(world.root / f"build-{version}")


def collect_all_that_may_go(world):
    world.ops("gc", "--repo", world.repo, "--keep", "0s", env=clock("+1d"))
    world.ops("verify", "--repo", world.repo)


@pytest.mark.parametrize("kind", ["--all", "--plain"])
def test_a_sealed_release_is_downloaded_ahead_plainly(world, kind):
    world.publish("1", game(1))
    world.install(kind)
    build = world.publish("2", game(2), LEAN, "--sealed")
    world.ops("verify", "--repo", world.repo)
    world.origin.take_bytes()
    assert update(world, "--ahead") == "1"
    ahead = world.origin.take_bytes()
    world.promote("2")
    assert ahead == pytest.approx(world.diff(1, 2)["complete_plain"], abs=10_000)
    assert update(world, "--all") == "2"
    assert not [exchange.path for exchange in world.origin.log if exchange.is_pack]
    assert world.installed_files(kind) == snapshot(build)


def test_rebuilds_outlast_sealing_and_the_gc_of_their_base(world):
    world.publish("1", game(1))
    world.install("--all")
    world.publish("2", game(2), LEAN, "--sealed")
    world.publish("1.1", {"fix": "all else is gone"})
    collect_all_that_may_go(world)
    assert not list(world.repo.glob("layouts/1/*"))
    world.promote("2")
    collect_all_that_may_go(world)
    rebuilds_on_a_slow_line(world, "--all", "2")


def test_gc_keeps_the_rebuilds_of_a_release_that_was_repacked(world):
    installed_then_published(world, "--plain")
    world.publish("3", game(3))
    world.publish("3", game(3), "")
    collect_all_that_may_go(world)
    assert [path.parent.name for path in world.repo.glob("layouts/*/*")] == ["3"]
    rebuilds_on_a_slow_line(world, "--plain", "3")


def test_verify_finds_a_damaged_rebuild_and_its_remedy_works(world):
    installed_then_published(world, "--all")
    world.copy_install("twin")
    update(world, "--all", folder=world.root / "twin")
    rebuild = max(world.origin.log, key=lambda exchange: exchange.sent if exchange.is_pack else 0)
    pack = world.repo / rebuild.path.lstrip("/")
    pack.write_bytes(rebuild.whole.replace(rebuild.body, bytes(len(rebuild.body))))
    assert pack.name in world.ops("verify", "--repo", world.repo, ok=False).stderr
    pack.unlink()
    assert pack.name in world.ops("verify", "--repo", world.repo, "--quick", ok=False).stderr
    world.publish("2", game(2))
    world.ops("verify", "--repo", world.repo)
    rebuilds_on_a_slow_line(world, "--all", "2")


@pytest.mark.parametrize("effort", ["normal", "fast"])
def test_a_hotfix_keeps_the_rebuilds_from_an_older_release_or_makes_those_that_it_lacked(world, effort):
    large = bytearray(noise(2_500_000, 4))
    world.publish("1", game(1) | {"large": bytes(large)}, LEAN)
    world.install("--plain")
    world.origin.rate = SLOW
    large[::10_000] = bytes(250)
    second = game(2) | {"large": bytes(large)}
    world.publish("2", second, LEAN, "--effort", effort)
    build = world.publish("3", second | {"art.png": picture(2, 9), "fix.txt": b"fix"}, LEAN)
    world.origin.take_bytes()
    update(world)
    assert snapshot(world.game) == snapshot(build)
    assert world.origin.take_bytes() < 25_000 < 100_000 < world.diff(1, 3)["complete_plain"]
