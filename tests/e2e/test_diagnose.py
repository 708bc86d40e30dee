"""Failures reach the log, and `sprout diagnose` reports them with no secret."""

import json

import pytest

pytestmark = pytest.mark.portable

PASSWORD = "hunter2secret"


def install(world):
    world.publish("1", {"a.txt": "a"})
    world.origin.url = world.origin.url.replace("//", f"//ada:{PASSWORD}@")
    world.install()


def diagnose(world, **env):
    world.sprout("diagnose", world.game, "--out", out := world.root / "support.json", env=env)
    assert PASSWORD not in out.read_text()
    return json.loads(out.read_text())


def test_a_sound_install_is_reported_with_its_failures(world):
    install(world)
    world.sprout("cat", world.game, "no\x1b[2Jfile", ok=False)
    world.sprout("rollback", world.game, ok=False)
    world.origin.take_bytes()
    report = diagnose(world)
    assert [exchange.path for exchange in world.origin.log] == ["/channels/live"]
    assert (report["platform"], report["status"]["version"]) == (world.player.name, "1")
    assert report["network"]["channel"]["live"] == "1" and report["free_space"] > 0
    cat, rollback = report["logs"]["sprout"]["errors"]
    assert "cat: " in cat and "no?[2Jfile" in cat and "rollback: there is no earlier release" in rollback
    assert "no earlier release" in report["logs"]["sproutd"]["errors"][-1]


@pytest.mark.only("linux")
def test_the_home_folder_and_proxies_stay_out(world):
    install(world)
    world.origin.stop()
    proxy = {"http_proxy": f"http://ada:{PASSWORD} @127.0.0.1:{world.origin.port}", "no_proxy": "", "NO_PROXY": ""}
    report = diagnose(world, HOME=str(world.root), **proxy)
    assert report["folder"] == "~/game" and str(world.root) not in json.dumps(report)
    assert "http_proxy" in report["network"]["proxy_variables"] and "error" in report["network"]["channel"]
    diagnose(world)  # the log has it now, and the variable is gone


@pytest.mark.parametrize("keep", [0, 0.5, -1])
def test_a_damaged_install_is_reported_offline(world, keep):
    install(world)
    world.origin.stop()
    state = world.game / ".sprout/state.json"
    text = state.read_text()
    state.write_text(text[: text.index("@") if keep < 0 else int(len(text) * keep)])
    (world.game / ".sprout/settings.json").write_bytes(b"\xff\0")
    assert PASSWORD not in world.sprout("status", world.game, ok=False).stderr
    report = diagnose(world)
    assert "damaged" in report["state"]["error"] and "damaged" in report["settings"]["error"]
    assert "damaged" in report["logs"]["sprout"]["errors"][-1]


def test_only_a_support_file_is_replaced(world):
    install(world)
    assert diagnose(world)["sprout"] == diagnose(world)["sprout"]
    assert "not a support file" in world.sprout("diagnose", world.game, "--out", world.key, ok=False).stderr
    assert b"PRIVATE KEY" in world.key.read_bytes()
