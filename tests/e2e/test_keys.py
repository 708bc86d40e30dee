"""Delegation and rotation, and each attack that docs/security.md lists, as bad input on a local server."""

import json
import shutil
import time

import pytest
from operations import DAY, change, delegate, hand_over, iso, keygen, listed, play, publish
from operations import refusal, serve_signed, served, set_server_clock, update
from origin import Origin
from programs import LEAN, clock, noise


@pytest.fixture
def installed(world):
    publish(world, "1")
    world.install()
    publish(world, "2", "--no-channel")
    return world


def install_fresh(world, key, name, **options):
    return world.sprout("install", world.origin.url, world.root / name, "--trust", f"{key}.pub", **options)


@pytest.mark.portable
def test_installs_and_old_installers_follow_every_change_of_keys(world):
    for version in "12":
        world.publish(version, {"a": version}, LEAN, "--no-channel")
    world.promote("1")
    world.install()
    first = hand_over(world, "first.key")
    assert "publishing key" in change(world, "promote", "2", ok=False).stderr, "the root key now only delegates"
    roots = [keygen(world, "root2.key"), keygen(world, "root3.key")]
    hand_over(world, "second.key", "--new-root", roots[0])
    last = hand_over(world, "third.key", "--new-root", roots[1], root=roots[0])
    assert "another key" in change(world, "promote", "2", key=first, ok=False).stderr
    change(world, "promote", "2", key=last)
    assert update(world) == "2"
    for i, root in enumerate([world.key, *roots]):
        install_fresh(world, root, f"fresh{i}")
    install_fresh(world, world.key, "fresh2")
    assert "another key" in install_fresh(world, last, "wrong", ok=False).stderr
    change(world, "promote", "1", "--channel", "beta", key=last)
    world.install("--channel", "beta")
    assert world.cat("a") == b"1"


def test_the_root_key_needs_no_repo_and_mistakes_change_nothing(installed):
    world = installed
    shown = json.loads(world.ops("keys", "--repo", world.repo, "--json").stdout)
    key, grants = keygen(world, "ci.key"), world.root / "offline.json"
    offline = ["delegate", grants, "--publisher", f"{key}.pub", "--root"]
    assert "--repo-id" in world.ops(*offline, world.key, ok=False).stderr
    for root, repo in [(key, shown["repo"]), (world.key, "0" * 32)]:
        world.ops(*offline, root, "--repo-id", repo)
        assert "do not continue" in change(world, "rekey", grants, key=key, ok=False).stderr
        grants.unlink()
    world.ops(*offline, world.key, "--repo-id", shown["repo"])
    stale = shutil.copy(grants, world.root / "stale.json")
    assert "not the root key" in world.ops(*offline, key, ok=False).stderr
    assert "does not name this key" in change(world, "rekey", grants, ok=False).stderr
    assert served(world)["sequence"] == 1
    world.ops(*offline, world.key)
    change(world, "rekey", grants, key=key)
    assert "newer grant" in change(world, "rekey", stale, key=key, ok=False).stderr
    assert update(world) == "1"


def test_a_repo_can_start_with_a_publishing_key(world):
    root, world.key = world.key, hand_over(world, "ci.key")
    publish(world, "1")
    install_fresh(world, root, "game")
    assert world.cat("menu") == b"1"


def test_a_grant_ends_and_ops_are_warned_first(installed):
    world = installed
    key = hand_over(world, "ci.key", "--for", "200d")
    assert "sprout-ops delegate" in change(world, "renew", key=key, env=clock("+90d")).stderr
    assert "ended" in change(world, "renew", key=key, env=clock("+201d"), ok=False).stderr
    for day, sound in [(190, True), (201, False)]:
        told = world.ops("verify", "--repo", world.repo, env=clock(f"+{day}d"), ok=sound).stderr
        assert "sprout-ops delegate" in told and "sprout-ops renew" not in told
    serve_signed(world, served(world) | {"expires": 2**40}, key)
    set_server_clock(world, 201 * DAY)
    world.sprout("stop", world.game)
    assert "expired" in refusal(world, env=clock("+201d"))


def test_arbitrary_software(installed):
    world = installed
    channel = served(world)
    other = keygen(world, "other.key")
    serve_signed(world, channel | {"sequence": 9}, other)
    assert "another key" in refusal(world)
    grants = json.loads(delegate(world, other, root=other).read_text())["grants"]
    serve_signed(world, channel | {"sequence": 9, "grants": grants}, other)
    assert "another key" in refusal(world)
    grants[0]["root"] = json.loads((world.game / ".sprout/trust.json").read_text())["keys"][0]
    serve_signed(world, channel | {"sequence": 9, "grants": grants}, other)
    assert "signature" in refusal(world)


def test_endless_data(installed):
    world = installed
    world.promote("2")
    for prefix in ["/channels/", "/layouts/"]:
        world.origin.tamper = lambda exchange: exchange.path.startswith(prefix) and exchange.replace(200, bytes(40_000_000))
        assert "too long" in refusal(world)
    world.origin.tamper = lambda exchange: exchange.is_pack and exchange.replace(200, exchange.whole + bytes(40_000_000))
    assert update(world) == "2"
    assert sum(file.stat().st_size for file in world.game.rglob("*") if file.is_file()) < 20_000_000


def test_extraneous_dependencies(installed):
    world = installed
    world.promote("2")
    release = world.repo / "releases/2"
    document = json.loads(release.read_text())
    document["launch"]["linux"]["prerequisites"] = [{"command": ["game.sh"]}]
    release.write_text(json.dumps(document))
    assert "not what the channel names" in refusal(world)


def test_fast_forward(installed):
    world = installed
    stolen = hand_over(world, "stolen.key")
    honest = (world.repo / "channels/live").read_bytes()
    change(world, "promote", "2", "--channel", "other", key=stolen)
    thiefs = served(world, "other") | {"name": "live", "sequence": 2**63, "required_sequence": 2**63}
    (world.repo / "channels/other").unlink()
    serve_signed(world, thiefs, stolen)
    assert update(world) == "2"
    (world.repo / "channels/live").write_bytes(honest)
    assert "older channel" in refusal(world)

    serve_signed(world, thiefs, stolen)
    key = keygen(world, "new.key")
    grants = delegate(world, key, "--stolen")
    assert "--stolen-since" in change(world, "rekey", grants, key=key, ok=False).stderr
    change(world, "rekey", grants, "--stolen-since", iso(DAY), "--dry-run", key=key)
    assert served(world) == thiefs
    change(world, "rekey", grants, "--stolen-since", iso(DAY), key=key)
    assert served(world)["sequence"] == 3
    assert play(world).stdout == b"1"
    change(world, "promote", "2", key=key)
    assert update(world) == "2"


def test_indefinite_freeze(installed):
    world = installed
    change(world, "renew", "--for", "7d")
    world.sprout("stop", world.game)
    assert "clock" in refusal(world, env=clock("+8d")), "the server's own date does not excuse it"
    set_server_clock(world, 8 * DAY)
    assert "expired" in refusal(world, env=clock("+8d"))


def test_malicious_mirror(installed):
    world = installed
    mirror = Origin(world.repo)
    try:
        mirror.tamper = lambda exchange: setattr(exchange, "body", bytes(len(exchange.body)))
        change(world, "mirrors", mirror.url)
        world.publish("3", {"big": noise(1_000_000, 3)})
        assert update(world, "--all") == "3" and world.cat("big") == noise(1_000_000, 3)
    finally:
        mirror.stop()


def test_mix_and_match(installed):
    world = installed
    world.promote("2")
    (old,), (new,) = [list((world.repo / "layouts" / version).iterdir()) for version in "12"]
    for source, target in [(world.repo / "releases/1", world.repo / "releases/2"), (old, new)]:
        genuine = target.read_bytes()
        shutil.copy(source, target)
        assert "not what the channel names" in refusal(world)
        target.write_bytes(genuine)
    assert update(world) == "2"


def test_rollback(installed):
    world = installed
    live = world.repo / "channels/live"
    old = live.read_bytes()
    world.promote("2")
    update(world)
    live.write_bytes(old)
    assert "older channel" in refusal(world)
    hand_over(world, "ci.key")
    assert update(world) == "2"
    live.write_bytes(old)
    assert "replaced" in refusal(world)


def test_slow_retrieval(installed):
    world = installed
    world.origin.rate = 100
    played = play(world)
    assert played.stdout == b"1" and "did not answer in time" in played.stderr


def test_key_compromise(installed):
    world = installed
    stolen = hand_over(world, "stolen.key")
    before = served(world)
    time.sleep(1)
    since = iso(0)
    change(world, "promote", "2", key=stolen)
    assert update(world) == "2"
    key = keygen(world, "new.key")
    change(world, "rekey", delegate(world, key, "--stolen"), "--stolen-since", since, key=key)
    assert play(world).stdout == b"1"
    assert [each["change"] for each in listed(world, "history")][:2] == ["rekey after a theft", "promote 2"]
    after = served(world)
    for channel in [before, after]:
        serve_signed(world, channel | {"sequence": 99}, stolen)
        assert "another key" in refusal(world)


def test_a_replaced_root_key_can_grant_nothing(installed):
    world = installed
    hand_over(world, "ci.key", "--new-root", keygen(world, "root2.key"))
    update(world)
    channel, other = served(world), keygen(world, "other.key")
    (world.root / "keys.json").unlink()
    (world.repo / "keys.json").unlink()
    for _ in range(3):
        grants = json.loads(delegate(world, other).read_text())["grants"]
    serve_signed(world, channel | {"sequence": 9, "grants": grants}, other)
    assert "another key" in refusal(world)


def test_a_state_that_was_planted_in_the_history_is_never_signed(installed):
    world = installed
    key, other = hand_over(world, "ci.key"), keygen(world, "other.key")
    names = ["--publisher", f"{key}.pub", "--publisher", f"{other}.pub", "--repo-id", served(world)["repo"]]
    world.ops("delegate", world.root / "planted.json", "--root", other, *names)
    grants = json.loads((world.root / "planted.json").read_text())["grants"]
    serve_signed(world, served(world) | {"sequence": 50, "grants": grants, "withdrawn": ["planted"]}, other)
    shutil.move(world.repo / "channels/live", world.repo / f"history/live/000001-{50:020}-0")
    change(world, "promote", "2", key=key)
    assert (served(world)["sequence"], served(world)["withdrawn"]) == (3, [])


def test_wrong_software(installed):
    world = installed
    channel = served(world)
    serve_signed(world, channel | {"repo": "0" * 32}, world.key)
    assert "another repo" in refusal(world)
    world.promote("2", "--channel", "beta")
    shutil.copy(world.repo / "channels/beta", world.repo / "channels/live")
    assert "in place of 'live'" in refusal(world)


def test_promote_can_insist_on_the_release_that_was_published(installed):
    world = installed
    new, old = [each["release"] for each in listed(world, "releases")]
    assert "--expect" in change(world, "promote", "2", "--expect", old, ok=False).stderr
    world.promote("2", "--expect", new)
