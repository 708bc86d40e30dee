"""Private CDNs: tokens from the login program, their renewal, and where they may go."""

import base64
import hashlib
import os
import subprocess
import time
from pathlib import Path

import installers
import pytest
from nginx import RECOMMENDED, Nginx
from origin import Origin
from programs import LEAN, Program, noise, until, write_tree

pytestmark = pytest.mark.only("linux")

FILES = {name: noise(100_000, name) for name in "abc"}
SECRET = "s3cr3t-t0ken"
# It answers what the test has left in a file, and notes how it was run.
LOGIN = """#!/bin/sh
[ "$SPROUT_LOGIN" != refresh ] || read -r given
echo "${SPROUT_LOGIN:-first} $given" >>"%(root)s/logins"
cat "%(root)s/answer"
"""
# It prints the size of each file that is named on its input.
GAME = Program(b'#!/bin/sh\necho ready\nwhile read -r name; do cat "$name" | wc -c; done\n')
CONFIG = LEAN + '[launch]\ncommand = ["game"]\nmount = true\n[login]\ncommand = ["login"]\n'


class Studio:
    """An account service, and an origin that wants its newest token."""

    def __init__(self, world, kind="header X-Token: "):
        self.world, self.kind, self.number = world, kind, 0
        script = Program((LOGIN % {"root": world.root}).encode())
        self.login = write_tree(world.root / "outside", {"login": script}) / "login"
        world.publish("1", {**FILES, "game": GAME, "login": script}, CONFIG)
        world.origin.tamper = self.guard
        self.issue()

    def answer(self, text):
        (self.world.root / "answer.new").write_text(text)
        (self.world.root / "answer.new").rename(self.world.root / "answer")

    def issue(self, more=""):
        self.number += 1
        self.token = f"{SECRET}-{self.number}"
        access = f"access {self.world.origin.url} {self.kind}{self.token}"
        self.answer(f"ticket t\r\n{access}\r\nrefresh again-{self.number}\r\n{more}")

    def guard(self, exchange):
        if self.token not in (exchange.asked.get("X-Token"), exchange.path.partition("?sig=")[2]):
            exchange.replace(403)

    def logins(self):
        return [line.strip() for line in (self.world.root / "logins").read_text().splitlines()]

    def install(self, **options):
        return self.world.install("--login", self.login, **options)

    def play(self):
        self.world.sprout("config", self.world.game, "fill", "off")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.game = self.world.start("sprout", "play", self.world.game, bufsize=0, **pipes)
        assert self.game.stdout.readline() == b"ready\n"
        (self.world.root / "logins").write_text("")

    def reads(self, name):
        self.game.stdin.write(f"{name}\n".encode())
        return int(self.game.stdout.readline()) == len(FILES[name])


def heard(origin):
    return repr([(exchange.path, exchange.asked) for exchange in origin.log])


def test_the_login_comes_first_for_install_update_and_play(world):
    studio = Studio(world)
    assert "--login" in world.install(ok=False).stderr
    world.origin.take_bytes()
    studio.install()
    studio.issue()
    world.sprout("update", world.game)
    studio.login.unlink()  # the release's own takes over, from the mount
    assert world.cat("a") == FILES["a"]
    assert world.sprout("play", world.game, typed=b"").stdout == b"ready\n"
    assert studio.logins() == ["first"] * 4
    assert all(exchange.status != 403 for exchange in world.origin.log)


def test_a_token_that_runs_out_in_play_is_renewed_and_outlives_sproutd(world):
    studio = Studio(world)
    studio.install()
    studio.play()
    studio.issue()
    assert studio.reads("a")
    assert studio.logins() == ["refresh again-1"]
    world.kill_daemons()
    assert studio.reads("b")
    world.sprout("stop", world.game)
    studio.issue()
    assert studio.reads("c")
    assert studio.logins() == ["refresh again-1", "refresh again-2"]


def test_a_token_is_renewed_before_its_stated_end(world):
    studio = Studio(world)
    studio.install()
    studio.issue("expires 1\n")
    studio.play()
    assert until(studio.logins)[0] == "refresh again-2"
    assert all(exchange.status != 403 for exchange in world.origin.log)


def test_a_renewal_that_fails_is_tried_again_while_the_read_waits(world):
    studio = Studio(world)
    studio.install()
    studio.play()
    studio.issue()
    studio.answer("refused The service is down.\n")
    studio.game.stdin.write(b"a\n")
    until(studio.logins)
    until(lambda: "The service is down" in (world.game / ".sprout/logs/sproutd.log").read_text())
    studio.issue()
    assert int(studio.game.stdout.readline()) == len(FILES["a"])


def test_a_token_that_does_not_help_ends_in_an_error_and_not_in_a_loop(world):
    studio = Studio(world)
    studio.install()
    studio.token = "another"
    message = world.sprout("cat", world.game, "a", ok=False).stderr
    assert "does not open it" in message and SECRET not in message
    assert len(studio.logins()) <= 4


@pytest.mark.parametrize("kind", ["header X-Token: ", "query sig="])
def test_the_token_reaches_no_other_host_no_file_and_no_command_line(world, kind):
    studio = Studio(world, kind)
    other = Origin(world.repo)
    try:
        signing = ("--repo", world.repo, "--key", world.key)
        world.ops("mirrors", other.url, *signing)
        world.ops("reports", f"{world.origin.url}/health", *signing)
        studio.install()
        world.sprout("config", world.game, "reports", "on")
        studio.play()

        def redirect(to):
            world.origin.tamper = lambda exchange: exchange.replace(302, b"moved", Location=to(exchange))

        redirect(lambda exchange: other.url + exchange.path)
        assert studio.reads("a")
        assert any(exchange.is_pack for exchange in other.log)
        redirect(lambda exchange: f"{other.url}/sign-in?next=%2F%3Fsig%3D{studio.token}")
        assert studio.reads("b")
        for process in [*world.daemons(), studio.game.pid]:
            for part in ("cmdline", "environ"):
                assert SECRET.encode() not in Path(f"/proc/{process}/{part}").read_bytes()
        world.origin.tamper = studio.guard
        world.sprout("diagnose", world.game, "--out", world.game / "support.json")
        world.origin.take_bytes()
        studio.game.stdin.close()
        assert studio.game.wait() == 0
        assert "sprout-health" in heard(world.origin)
        assert SECRET not in heard(other) + heard(world.origin)
        assert [path for path in world.game.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()] == []
    finally:
        other.stop()


def test_a_redirect_within_the_private_folder_keeps_the_token(world):
    studio = Studio(world)
    os.symlink(".", world.repo / "moved")

    def tamper(exchange):
        if not exchange.path.startswith("/moved/"):
            exchange.replace(307, Location=f"/moved{exchange.path}")
        studio.guard(exchange)

    world.origin.tamper = tamper
    studio.install()
    assert world.cat("a") == FILES["a"]


@pytest.mark.parametrize(
    "line, cause",
    [
        (f"access http://cdn.invalid/game header X: {SECRET}", "https://"),
        (f"access {SECRET}", "address"),
        (f"access https://cdn.invalid/game cookie {SECRET}", "neither"),
    ],
)
def test_a_wrong_access_line_is_named_and_not_quoted(world, line, cause):
    studio = Studio(world)
    studio.answer(f"ticket t\n{line}\n")
    message = studio.install(ok=False).stderr
    assert cause in message and SECRET not in message
    assert world.origin.log == [] and not world.game.exists()


def test_a_game_that_turns_private_learns_it_from_its_login(world):
    studio = Studio(world)
    world.origin.tamper = lambda exchange: None
    world.install()
    world.origin.tamper = studio.guard
    studio.play()
    assert studio.reads("a")
    studio.game.stdin.close()
    studio.game.wait()
    world.sprout("update", world.game)
    assert studio.logins() == ["first"]


def private_installer(world, *options):
    return installers.make(world, "--budget", "200MB", *options)


def test_a_whole_installers_first_play_logs_in_and_takes_a_required_update(world):
    studio = Studio(world)
    installers.install(world, private_installer(world))
    assert not (world.root / "logins").exists()
    newer = Program(b"#!/bin/sh\necho newer\n")
    world.publish("2", {**FILES, "game": newer, "login": Program(studio.login.read_bytes())}, CONFIG, "--required")
    assert world.sprout("play", world.game, typed=b"").stdout == b"newer\n"
    assert studio.logins() == ["first"]


@pytest.mark.parametrize("command", ["update", "export"])
def test_a_refusal_leads_to_a_login_in_an_install_that_was_never_played(world, command):
    studio = Studio(world)
    installers.install(world, private_installer(world))
    world.sprout(command, world.game, "--all" if command == "update" else world.root / "out")
    assert world.status()["complete"] and studio.logins() == ["first"]


def test_a_refusal_does_not_make_a_public_game_private(world):
    studio = Studio(world)
    installers.install(world, private_installer(world))
    studio.answer("ticket t\n")
    assert "403" in world.sprout("update", world.game, ok=False).stderr
    assert studio.logins() == ["first"] and not (world.game / ".sprout/login.json").exists()


@pytest.mark.parametrize("made, run", [(["--stub"], []), (["--plain"], []), ([], ["--plain"])])
def test_an_installer_that_must_download_carries_the_login(world, made, run):
    studio = Studio(world)
    assert "installer' takes --login" in installers.install(world, private_installer(world, *made), *run, ok=False)
    world.origin.take_bytes()
    installers.install(world, private_installer(world, *made, "--login", studio.login), *run)
    assert not (world.game / ".sprout/carried-login").exists()
    studio.issue()
    world.sprout("export", world.game, world.root / "out")
    assert {name: (world.root / "out" / name).read_bytes() for name in FILES} == FILES
    assert studio.logins() == ["first"] * 2 and all(exchange.status != 403 for exchange in world.origin.log)


def test_an_installer_carries_no_login_that_the_release_lacks(world):
    studio = Studio(world)
    world.publish("2", FILES, LEAN)
    assert "has no [login]" in installers.make(world, "--login", studio.login, ok=False)


def test_a_signed_query_opens_nginx_for_players_and_for_verify(world):
    studio = Studio(world)
    check = """secure_link $arg_sig,$arg_until; secure_link_md5 "$secure_link_expires key";
               if ($secure_link != 1) { return 403; }"""
    cdn = Nginx(world, check + RECOMMENDED)
    end = int(time.time()) + 3600
    signature = base64.urlsafe_b64encode(hashlib.md5(f"{end} key".encode()).digest()).decode().rstrip("=")
    answer = f"ticket t\naccess {cdn.url} query until={end}&sig={signature}\n"
    studio.answer(answer)
    world.sprout("install", cdn.url, world.game, "--trust", f"{world.key}.pub", "--login", studio.login, "--all")
    assert world.status()["complete"]
    verify = ("verify", "--repo", world.repo, "--url", cdn.url)
    assert "SPROUT_ACCESS" in world.ops(*verify, ok=False).stderr
    assert "warning" not in world.ops(*verify, env={"SPROUT_ACCESS": answer}).stderr
