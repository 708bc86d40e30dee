"""The launcher's window, as a player uses it."""

import contextlib
import json
import re
import socket
import subprocess
import time

import installers
import pytest
from mishaps import use_small_disk
from programs import BIN, LEAN, SANITISED, Program, noise, until
from window import LOCALES, SOURCE, Window, texts, virtual_screen

pytestmark = pytest.mark.only("linux")

LAUNCH = '[launch]\ncommand = ["game"]\n'
LATER = '[[rule]]\nmatch = "levels/**"\npriority = "low"\n'
LANGUAGES = "".join(f'[[rule]]\nmatch = "{code}.po"\ntags = ["lang:{code}"]\n' for code in ("de", "zh_CN"))
NOTES = {
    "1": "Welcome to the valley.\n\n• Twelve trails, from the mill to the summit\n• Co-op for up to four players",
    "2": "The Frostfall update\n• Three winter trails & a sled\n• 新增简体中文和繁體中文\n• Tell us: @-> mail@example.com",
}


@pytest.fixture(scope="module")
def display():
    with virtual_screen() as name:
        yield name


def publish(world, version, config=LAUNCH, *options, files=None, size=2_000_000):
    """The game says its version, and exits with the code that it then reads."""
    game = Program(f'#!/bin/sh\necho "playing {version}"\nread -r code\nexit "$code"\n'.encode())
    tree = {"game": game, "levels/all.bin": noise(size, version), "de.po": "Hallo", "zh_CN.po": "你好"}
    tree |= files or {}
    (notes := world.root / "notes.txt").write_text(NOTES[version], encoding="utf-8")
    world.publish(version, tree, LEAN + config + LATER + LANGUAGES, "--effort", "fast", "--notes", notes, *options)


def program(world, *arguments):
    """Under whatever `sprout` runs under."""
    return [*world.command("sprout", [])[:-1], BIN / "sprout-window", *arguments]


def open_install(world, display, *arguments, **options):
    return Window(world, display, program(world, world.game, *arguments), **options)


def settings(world):
    return json.loads(world.sprout("config", world.game, "--json").stdout)


def play(window, version, shot=None):
    window.press("Return")
    assert window.game_says() == f"playing {version}"
    window.shows("state.playing", shot=shot)
    window.end_game()


def branding(world, pictures):
    names = ["--name", "Moss & Mill", "--studio", "Example Games"]
    if not pictures:
        return names
    icon, banner = world.root / "icon.png", world.root / "banner.jpg"
    icon.write_bytes(installers.png(256, 256))
    subprocess.run(["convert", "-size", "2000x600", "gradient:#d05028-#f0c060", banner], check=True)
    return [*names, "--icon", icon, "--banner", banner]


def fill_disk(disk):
    with contextlib.suppress(OSError), open(disk / "filler", "wb", buffering=0) as filler:
        while True:
            filler.write(bytes(1 << 16))
    return disk / "filler"


@pytest.mark.parametrize("language, scale", [("en", 1), ("zh-Hans", 2)])
def test_a_player_installs_plays_updates_goes_offline_and_runs_out_of_disk(world, display, language, scale):
    boot = {"files": {"intro.bin": noise(600_000, 0)}}
    config = LAUNCH + '[[rule]]\nmatch = "intro.bin"\npriority = "boot"\n'
    publish(world, "1", config, **boot)
    installer = installers.make(world, "--stub", "--budget", "90MB", *branding(world, pictures=scale > 1))
    disk = use_small_disk(world, "900m" if SANITISED else "200m")
    filler = fill_disk(disk)
    window = Window(world, display, [*program(world)[:-1], installer], language, scale)
    window.shows("state.not_installed", shot="install")
    assert window.title().startswith("Moss & Mill – ")
    if scale > 1:
        until(lambda: window.pixel(800, 10)[0] > 180)  # the red of the studio's banner
    window.tab(1, "ctrl+a")
    window.type(str(world.game))
    window.tab(-1, "Return")
    window.shows("problem.disk_small", shot="install-disk-full")

    filler.unlink()
    world.origin.rate = 100_000
    window.press("Return")
    window.shows("state.installing")
    until(lambda: any(exchange.is_pack and exchange.sent > 50_000 for exchange in world.origin.log))
    window.shoot("installing")
    window.tab(1, "space")
    window.shows("state.paused", shot="paused")
    world.origin.rate = 400_000
    window.press("Return")
    window.shows("state.ready", shot="filling")
    play(window, "1", shot="playing")
    world.origin.rate = None
    window.shows("state.complete", shot="complete")
    window.close()
    assert world.status()["complete"]

    publish(world, "2", config, **boot)
    world.sprout("config", world.game, "fill", "off")
    command = [*program(world)[:-1], installers.starter(world)]
    window = Window(world, display, command, language, scale)
    window.shows("state.update", shot="update")
    until(lambda: not world.daemons())
    filler = fill_disk(disk)
    window.press("Return")
    window.shows("problem.disk_full", shot="disk-full")
    filler.unlink()
    window.press("Return")
    window.shows("state.ready", shot="updated")
    window.close()

    world.sprout("update", world.game, "--all")
    world.origin.stop()
    window = Window(world, display, command, language, scale)
    window.shows("notice.offline", shot="offline")
    window.press("Return")
    assert window.game_says() == "playing 2"
    window.end_game()
    world.origin.start()
    window.shows("state.complete")
    window.close()


def test_an_update_does_not_wait_for_the_launchers_own(world, display):
    publish(world, "1", size=8_000_000)
    installers.install(world, installers.make(world, "--budget", "90MB", folder=installers.programs(world, "old")))
    world.sprout("config", world.game, "fill", "all")
    installers.release_programs(world, installers.programs(world, "new"))
    publish(world, "2", LAUNCH, "--required", size=8_000_000)
    world.origin.rate = 50_000  # at which the programs take minutes
    window = open_install(world, display)
    window.shows("notice.required", "2")
    window.press("Return")
    window.shows("state.ready")
    world.origin.rate = None
    until(lambda: "The launcher updates itself" in (world.game / ".sprout/logs/sprout.log").read_text())
    window.close()
    assert installers.programs_in_use(world) == "new"


def test_background_download_waits_for_consent_and_follows_pause_and_settings_at_once(world, display):
    publish(world, "1", LAUNCH + "mount = true\n", size=8_000_000)
    world.install("--sharing", "off")  # which answers another question
    world.origin.take_bytes()
    world.origin.rate = 100_000
    window = open_install(world, display)
    window.shows("state.ready", shot="first-run")
    until(lambda: world.origin.log and not world.daemons())
    assert world.origin.take_bytes() < 50_000
    window.catch_up()
    window.tab(1, "Return")
    until(lambda: sum(exchange.sent for exchange in world.origin.log) > 100_000)
    window.catch_up()
    window.tab(1, "Return")
    window.shows("state.fill_paused")
    until(lambda: not world.daemons())
    window.press("Return")
    window.shows("state.ready")
    window.click(130, 548)
    assert window.game_says() == "playing 1"
    window.shows("state.playing")
    window.end_game()
    window.shows("state.ready")

    window.open_settings(shot="settings")
    window.tab(2, "space", "Return")
    until(lambda: settings(world)["fill"] == "off" and not world.daemons())
    assert not world.status()["complete"]
    world.origin.rate = None
    window.open_settings()
    window.press("space", "Return")
    window.shows("state.complete")


def test_settings_are_checked_and_saved_and_a_channel_is_followed(world, display):
    publish(world, "1")
    publish(world, "2", LAUNCH, "--channel", "beta")
    world.install("--all")
    world.sprout("config", world.game, "fill", "all")
    window = open_install(world, display, language="zh-Hant")
    until(lambda: world.origin.log[-1].path == "/channels/live" and not world.daemons())
    window.catch_up()
    window.open_settings()
    window.tab(3)
    window.type("fast\t2 MB/s\t20GB\tbeta\t \n")
    window.shows("settings.title", shot="settings-mistake")
    window.type("500KB/s\n")
    until(lambda: world.status()["version"] == "2")
    found = settings(world)
    assert (found["cap-in-play"], found["cap-out-of-play"], found["quota"]) == ("500.0 KB/s", "2.0 MB/s", "20.00 GB")
    assert (found["tags"], found["skip-tags"]) == ("lang:zh_CN", "lang:de")

    window.shows("state.complete")
    window.open_settings()
    window.tab(6)
    window.type("nightly\n")
    window.shows("problem.not_found", shot="no-channel")
    assert world.status()["channel"] == "beta"


def test_a_metered_line_is_set_in_the_settings_and_its_cap_is_explained(world, display):
    publish(world, "1", LAUNCH + "mount = true\n")
    world.install()
    world.sprout("config", world.game, "fill", "off")
    window = open_install(world, display)
    window.shows("state.ready")
    window.open_settings()
    window.click(770, 33)
    window.tab(-2, "space", "Tab")
    window.type("5\n")
    window.shows("settings.title", shot="network-mistake")
    window.type("1 MB\n")
    until(lambda: settings(world)["metered"] == "on")
    assert settings(world)["monthly-cap"] == "1.0 MB"
    window.close()
    (world.game / ".sprout/usage.json").write_text(json.dumps({"format": 1, "months": {time.strftime("%Y-%m"): 10**6}}))
    window = open_install(world, display, language="zh-Hans")
    window.shows("notice.spent", shot="spent")
    window.open_settings()
    window.click(770, 33)
    window.shoot("network")
    window.press("Escape")
    window.shows("notice.spent")
    window.press("Return")
    assert window.game_says() == "playing 1"
    window.end_game()


def test_repair_rollback_and_uninstall(world, display):
    publish(world, "1")
    world.install("--all")
    publish(world, "2")
    world.sprout("update", world.game, "--all")
    game = world.game / "game"
    whole = game.read_bytes()
    game.write_bytes(whole.replace(b'"$code"', b"3      "))
    window = open_install(world, display)
    window.shows("state.complete")
    window.open_settings()
    window.tab(-6, "Return")
    until(lambda: game.read_bytes() == whole)
    window.shows("state.complete", shot="repaired")
    window.press("Return")
    assert window.game_says() == "playing 2"
    window.end_game(3)
    window.shows("problem.game", shot="crashed")

    window.open_settings()
    window.tab(-5, "Return")
    window.shows("confirm.rollback", "1", shot="rollback")
    window.tab(1, "Return")
    window.shows("state.ready", shot="rolled-back")
    play(window, "1")
    window.shows("state.ready")
    window.close()

    (world.game / "save.txt").write_text("mine")
    window = open_install(world, display, "--uninstall")
    window.shows("confirm.uninstall", "Game", shot="uninstall")
    window.press("Return")
    window.shows("state.ready")
    window.open_settings()
    window.tab(-4, "Return")
    window.shows("confirm.uninstall", "Game")
    window.tab(1, "Return")
    window.shows("state.uninstalled", shot="uninstalled")
    window.press("Return")
    assert window.process.wait(30) == 0
    assert [path.name for path in world.game.iterdir()] == ["save.txt"]


def test_a_player_logs_in_picks_a_server_and_the_game_outlives_the_window(world, display):
    actor, library = world.player.reader()[0].with_name("actor"), world.player.reader()[1]
    login = next(BIN.parent.glob("**/sample-login"))
    files = {"game": Program(actor.read_bytes()), "login": Program(login.read_bytes())}
    files[library.name] = library.read_bytes()
    publish(world, "1", LAUNCH + '[login]\ncommand = ["login"]\n', files=files)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        servers = [("eu", "Europe", "open"), ("old", "Old & @slow", "maintenance"), ("asia", "亚洲", "busy")]
        (file := world.root / "servers.toml").write_text(
            "".join(f'[[server]]\nid = "{key}"\nname = "{name}"\naddress = "127.0.0.1:{port}"\nstatus = "{status}"\n'
                    for key, name, status in servers),
            encoding="utf-8",
        )
        world.ops("servers", file, "--repo", world.repo, "--key", world.key)
        world.install("--all")
        window = open_install(world, display)
        window.shows("state.complete")
        attempts = {"": "state.complete", "Ada\topen-sesame\n": "problem.refused"}
        for typed, outcome in (attempts | {"Ada\t1234\n": "server.title"}).items():
            window.press("Return")
            window.shows("login.title", shot="login")
            window.type(typed) if typed else window.press("Escape")
            window.shows(outcome, shot=outcome)
    window.press("Down", "space", "Return")
    assert window.game_says() == f"0|sample-ticket-for-Ada|asia|亚洲|127.0.0.1|{port}"
    window.shows("state.playing")
    window.press("ctrl+q")
    until(lambda: not window.title())
    assert world.processes("game") and window.process.poll() is None
    window.process.stdin.close()
    assert window.process.wait(30) == 0
    assert "sesame" not in (world.game / ".sprout/logs/sprout.log").read_text()


def test_a_private_games_installer_asks_for_the_login_before_it_downloads(world, display):
    form = next(BIN.parent.glob("**/sample-login"))
    publish(world, "1", LAUNCH + '[login]\ncommand = ["login"]\n', files={"login": Program(form.read_bytes())})
    installer = installers.make(world, "--stub", "--budget", "90MB", "--login", form)
    world.origin.take_bytes()
    window = Window(world, display, [*program(world)[:-1], installer])
    window.shows("state.not_installed")
    for typed, outcome in {"": "state.not_installed", "Ada\tguess\n": "problem.refused"}.items():
        window.press("Return")
        window.shows("login.title", shot="install-login")
        window.type(typed) if typed else window.press("Escape")
        window.shows(outcome, shot=f"install-{outcome}")
    assert not world.origin.log
    window.press("Return")
    window.shows("login.title")
    window.type("Ada\t1234\n")
    window.shows("state.ready", shot="install-logged-in")


def test_without_fuse_it_offers_a_plain_install(world, display):
    publish(world, "1", LAUNCH + "mount = true\n")
    installer = installers.make(world, "--stub", "--budget", "90MB")
    hide = 'mount -t tmpfs none "$0" && mount --rbind /dev "$0" && mount -t tmpfs none /dev'
    keep = 'for name in null urandom; do touch /dev/$name && mount --bind "$0/$name" /dev/$name; done'
    (old := world.root / "dev").mkdir()
    wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", f'{hide} && {keep} && exec "$@"', old]
    window = Window(world, display, [*wrapper, *program(world, "--installer", installer)])
    window.shows("notice.no_fuse", shot="no-fuse")
    window.click(130, 548)
    window.shows("state.complete")
    play(window, "1")
    assert [path.stat().st_size for path in world.root.glob("home/**/levels/all.bin")] == [2_000_000]


def test_it_says_what_cannot_be_opened(world, display):
    assert subprocess.run(program(world, world.game), env=installers.environment(world), check=False).returncode == 69
    assert subprocess.run(program(world, "--installer"), capture_output=True, check=False).returncode == 2
    window = open_install(world, display)
    window.shows("problem.open", shot="not-an-install")
    window.press("Return")
    assert window.process.wait(30) == 0


@pytest.mark.parametrize("language", [file.stem for file in (SOURCE / "languages").iterdir()])
def test_each_translation_is_complete(language):
    code = "".join(file.read_text(encoding="utf-8") for file in SOURCE.glob("*/*.cpp"))
    used = set(re.findall(r'"([a-z]+\.[a-z_]+)"', code)) - {"translations.inc"}
    english, translated = texts("en"), texts(language)
    assert set(translated) == used and language in LOCALES
    for key, text in translated.items():
        assert sorted(re.findall(r"[{}\n]\d*", text)) == sorted(re.findall(r"[{}\n]\d*", english[key])), key
        assert ("\n" in text) == key.startswith(("notice.", "problem.", "confirm.")), key
        assert text.strip(), key
