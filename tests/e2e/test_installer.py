"""`sprout-ops installer`, and what the file that it makes does on a player's machine."""

import configparser
import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from installers import BUILT, LEVEL, MENU, TREE, environment, make, png, programs, publish
from installers import install, launch, run, start, starter
from operations import iso
from platforms import WINE
from programs import clock, encode_png, needs_plain_build, noise, until
from reader import report

AWKWARD = 'Kart "2" $HOME `id` 100% \\n 卡丁车: <&>'


@pytest.mark.portable
def test_it_installs_and_plays_with_no_network_and_uninstalls(world):
    publish(world)
    installer = make(world)
    world.game = world.root / "我的 游戏"
    world.origin.stop()
    assert "Installed Game 1" in install(world, installer)
    installer.unlink()
    assert report("menu.txt", MENU) in launch(world, "play", "--", "read", "menu.txt")
    world.origin.start()
    assert report("level.bin", LEVEL) in launch(world, "play", "--", "read", "level.bin")
    (world.game / "save").write_text("mine")
    assert "save" in run(world, starter(world), "--uninstall", "--yes")
    assert os.listdir(world.game) == ["save"]
    until(lambda: not list(world.root.glob(".sprout-*")))


@pytest.mark.portable
@needs_plain_build
def test_a_full_boot_set_and_the_programs_fit_the_default_budget_with_room_for_a_signature(world):
    publish(world, tree={f"{i}.bin": noise(15_000, i) for i in range(1700)}, budget="")
    (layout,) = (json.loads(path.read_text()) for path in world.repo.glob("layouts/*/*"))
    assert layout["boot_size"] < layout["full_size"]
    assert make(world, effort="normal").stat().st_size < 30_000_000 - 30_000


def test_a_refusal_names_what_takes_the_room(world):
    def refusal(*arguments, budget="9MB", **options):
        return make(world, "--budget", budget, *arguments, folder=folder, ok=False, **options)

    folder = world.root / "small-programs"
    folder.mkdir()
    for name in ["sprout", "sproutd", "sprout-starter"]:
        shutil.copy("/bin/true", folder / name)
    (folder / "filling").write_bytes(noise(5_850_000, 9))
    world.publish("1", {f"{i}.bin": noise(15_000, i) for i in range(300)}, 'boot_budget = "9MB"\n')
    assert "chosen for a larger budget" in refusal(budget="8MB")
    assert "holds no boot set" in refusal("--stub", budget="5MB")
    (world.root / "banner.png").write_bytes(encode_png(300, 200, (b"\0" + noise(900, row) for row in range(200))))
    assert "under [launcher]" in refusal("--banner", world.root / "banner.png")
    for name in ["sprout", "sproutd", "sprout-starter"]:
        (folder / name).rename(folder / f"{name}.exe")
    (folder / "more").write_bytes(noise(500_000, 8))
    assert "windows among its 'platforms'" in refusal(platform="windows")
    (folder / "more").write_bytes(noise(2_000_000, 8))
    assert "a release build" in refusal(platform="windows")


def test_a_tight_budget_is_kept_and_its_partial_manifest_is_enough_to_play(world):
    many = {f"far/{noise(20, i).hex()}/{noise(60, i).hex()}": b"%d" % i for i in range(1500)}
    rule = '[[rule]]\nmatch = "menu.txt"\npriority = "boot"\n[[rule]]\nmatch = "far/**"\npriority = "on-demand"\n'
    publish(world, tree=TREE | many, more=rule, budget='boot_budget = "1MB"\n')
    assert not any(json.loads(path.read_text())["trees_in_boot_set"] for path in world.repo.glob("layouts/*/*"))
    assert "boot_budget of 1" in make(world, ok=False)
    assert not list(world.root.glob("setup*"))
    installer = make(world, "--budget", "90MB")
    world.origin.stop()
    install(world, installer)
    assert report("menu.txt", MENU) in launch(world, "play", "--", "read", "menu.txt")


def test_without_arguments_or_a_display_it_installs_into_the_menu(world):
    (world.root / "icon.png").write_bytes(png(512, 512))
    publish(world, more=f'[launcher]\nstudio = "Moss & Co"\nicon = "{world.root}/icon.png"\n')
    home = world.root / "home"
    run(world, make(world, "--name", AWKWARD))
    (world.game,) = (home / "Games").iterdir()
    assert world.game.name == "Kart 2 $HOME `id` 100% n 卡丁车 &"
    assert not list((home / ".cache").iterdir())
    (entry,) = (home / ".local/share/applications").iterdir()
    subprocess.run(["desktop-file-validate", entry], check=True)
    values = configparser.RawConfigParser()
    values.read(entry, encoding="utf-8")
    assert values["Desktop Entry"]["Name"] == AWKWARD.replace("\\", "\\\\")
    assert values["Desktop Entry"]["Comment"] == "Moss & Co"
    assert Path(values["Desktop Entry"]["Icon"]).read_bytes()[16:24] == png(256, 256)[16:24]

    played = subprocess.run(["gio", "launch", entry], env=environment(world), stdout=subprocess.PIPE, check=True)
    assert report("level.bin", LEVEL) in played.stdout.decode()
    run(world, starter(world), "--uninstall", "--yes")
    assert not entry.exists() and not world.game.exists()

    world.game.mkdir()
    (world.game / "level.bin").write_bytes(LEVEL)
    run(world, make(world, "--name", AWKWARD))
    assert [path.name for path in world.game.iterdir()] == ["level.bin"], "a folder of that name is someone else's"
    assert world.game.with_name(world.game.name + " (2)").is_dir()


@pytest.mark.portable
@pytest.mark.only("windows")
def test_a_signed_installer_has_its_icon_and_installs_into_the_start_menu(world):
    def registry():
        key = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall"
        return subprocess.run([*WINE, "reg", "query", key, "/s"], capture_output=True, errors="replace").stdout

    icon, key, certificate, signed = (world.root / name for name in ("icon.png", "sign.key", "sign.pem", "signed.exe"))
    icon.write_bytes(png(64, 64))
    publish(world)
    name = f"Kart %PATH% & {world.root.name[-20:]}"
    installer = make(world, "--icon", icon, "--name", name, "--studio", "Moss")
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=Moss -addext extendedKeyUsage=codeSigning".split()
    subprocess.run(["openssl", *request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    signer = ["-certs", certificate, "-key", key]
    subprocess.run(["osslsigncode", "sign", *signer, "-in", installer, "-out", signed], check=True)
    subprocess.run(["osslsigncode", "verify", "-CAfile", certificate, "-in", signed], check=True)
    assert subprocess.check_output(["wrestool", "-x", "--raw", "--type=3", signed]) == icon.read_bytes()
    assert b"asInvoker" in subprocess.check_output(["wrestool", "-x", "--raw", "--type=24", signed])

    run(world, signed, "--to", world.game)
    users = Path(os.environ["WINEPREFIX"], "drive_c/users")
    (shortcut,) = users.rglob(f"{name}.lnk")
    assert f"REG_SZ    {name}" in registry()
    assert re.search(rf'REG_SZ +"Z:\\.*{world.root.name}\\game\\.sprout\\sprout.exe" --uninstall', registry())
    run(world, starter(world), "--uninstall", "--yes")
    assert name not in registry() and not shortcut.exists() and not world.game.exists()


@pytest.mark.portable
def test_a_cut_or_damaged_file_says_so_and_leaves_nothing(world):
    publish(world)
    installer = make(world)
    whole = installer.read_bytes()
    end = len(whole)
    for at, cut in [(end - 1, True), (end // 2, True), (end // 2, False), (end - 20_000, False)]:
        installer.write_bytes(whole[:at] + (b"" if cut else bytes([whole[at] ^ 1]) + whole[at + 1 :]))
        said = install(world, installer, ok=False)
        assert re.search(f"is {'incomplete' if cut else 'damaged'}.*download it again", said)
        assert not world.game.exists()


def test_an_old_installer_takes_the_newest_release_once_its_own_is_gone(world):
    publish(world)
    installer = make(world)
    world.origin.stop()
    install(world, installer)
    world.origin.start()
    newer = TREE | {"level.bin": LEVEL[::-1]}
    publish(world, "2", newer)
    until(lambda: world.ops("gc", "--repo", world.repo, "--keep", "0s") and not list(world.repo.glob("layouts/1/*")))
    # Installed with no network, and first played after that.
    assert report("level.bin", LEVEL[::-1]) in launch(world, "play", "--", "read", "level.bin")

    world.game = world.root / "later"
    world.origin.take_bytes()
    assert "Installed Game 2" in install(world, installer)
    assert world.origin.take_bytes() < 20_000
    # Run again over a newer install, it takes nothing back.
    world.origin.stop()
    assert "Installed Game 2" in install(world, installer)


def test_an_installer_whose_channel_has_expired_still_installs(world):
    publish(world)
    installer = make(world)
    world.origin.stop()
    assert "Installed Game 1" in install(world, installer, env=clock("+2y"))


def test_an_installer_does_not_carry_a_timed_rollout_to_everyone(world):
    for version in "21":
        publish(world, version)
    world.promote("2", "--at", iso(3600), "--percent", "5")
    installer = make(world, env=clock("+1d"))
    world.origin.stop()
    assert "Installed Game 1" in install(world, installer)


def test_a_stub_downloads_the_boot_set_and_resumes(world):
    publish(world, tree=TREE | {"intro.bin": noise(2_000_000, 3)})
    whole = make(world).stat().st_size
    installer = make(world, "--stub")
    assert installer.stat().st_size < whole - 2_000_000
    world.origin.rate = 500_000
    first = start(world, installer, "--to", world.game, stderr=subprocess.PIPE)
    until(lambda: sum(exchange.sent for exchange in world.origin.log) > 1_000_000)
    first.send_signal(signal.SIGTERM)
    assert re.search("to download.*again to resume", first.communicate(timeout=30)[1], re.S)
    world.origin.rate = None
    fetched = world.origin.take_bytes()
    install(world, installer)
    assert fetched + world.origin.take_bytes() < whole - installer.stat().st_size + 400_000
    world.origin.stop()
    assert report("menu.txt", MENU) in launch(world, "play", "--", "read", "menu.txt")


def test_without_fuse_it_says_so_and_a_plain_install_plays(world):
    publish(world, launch="mount = true\n")
    installer = make(world)
    hide = 'mount --bind /dev/null "$0/null" && mount -t tmpfs none /dev && touch /dev/null'
    hide += ' && mount --bind "$0/null" /dev/null && exec "$@"'
    (world.root / "null").touch()

    def without_fuse(*command, ok=True):
        return run(world, shutil.which("unshare"), "-rm", "sh", "-c", hide, world.root, *command, ok=ok)

    assert re.search("needs FUSE.*fuse3.*--plain", without_fuse(installer, "--to", world.game), re.S)
    assert re.search("needs FUSE.*--plain", without_fuse(starter(world), ok=False))
    without_fuse(installer, "--to", world.game, "--plain")
    assert (world.game / "level.bin").read_bytes() == LEVEL
    assert report("level.bin", LEVEL) in without_fuse(starter(world))


def test_it_refuses_the_folder_of_another_game(world):
    publish(world)
    world.install()
    before = world.status()
    shutil.rmtree(world.repo)
    publish(world)
    assert "holds another game" in install(world, make(world), ok=False)
    assert world.status() == before and not starter(world).exists()


def test_what_could_not_be_shown_or_trusted_is_refused(world):
    publish(world)
    image = world.root / "image"
    world.ops("keygen", world.root / "other.key")
    for content, option, cause in [
        (png(64, 32), "--icon", "make it square"),
        (b"GIF89a", "--icon", "not a PNG"),
        (png(64, 64)[:60], "--banner", "cannot be shown"),
    ]:
        image.write_bytes(content)
        assert cause in make(world, option, image, ok=False)
    assert "one line" in make(world, "--name", "Kart\nExec=false", ok=False)
    assert "--trust" in make(world, "--trust", world.root / "other.key.pub", ok=False)
    assert "has no sprout-starter" in make(world, folder=world.repo, ok=False)


def test_the_window_gets_the_file_and_the_terminal_takes_over_if_it_cannot_open(world):
    publish(world)
    window = b'#!/bin/sh\necho "window $*"\nexit "$CODE"\n'
    installer = make(world, folder=programs(world, "old", sprout_window=window))
    assert run(world, installer, env={"DISPLAY": "none", "CODE": "0"}) == f"window --installer {installer}\n"
    assert "Installed Game 1" in run(world, installer, env={"DISPLAY": "none", "CODE": "127"})
    world.game = world.root / "home/Games/Game"
    assert run(world, starter(world), env={"DISPLAY": "none", "CODE": "0"}) == f"window {world.game}\n"
    assert report("menu.txt", MENU) in run(world, starter(world), env={"DISPLAY": "none", "CODE": "69"})


def test_the_programs_need_only_what_every_system_has():
    def needs(file):
        return set(re.findall(r"NEEDED.*\[(.*)\]", subprocess.check_output(["readelf", "-d", file], text=True)))

    system = re.compile(r"ld-linux|lib(c|m|gcc_s|stdc\+\+|z|zstd|lzma|[a-z]*san)\.so")
    assert all(map(system.match, needs(BUILT / "sprout-starter")))
    for program in ("sprout", "sproutd"):
        found = re.findall(r"(\S+) => (\S+)", subprocess.check_output(["ldd", BUILT / program], text=True))
        assert {name for name, path in found if not system.match(name) and Path(path).parent != BUILT} == set()
