"""The README and the manual: every command works as it is written there, and every link leads somewhere."""

import re
import shutil

import pytest
from bench import manual
from bench.harness import ROOT
from bench.manual import PAGES, adapted, samples
from bench.servers import Server, free_port, nginx_with
from installers import make, png
from operations import iso
from programs import BIN, LEAN, Link, Program, needs_plain_build, write_tree
from scenes import Scene
from terminal import LAUNCH, Terminal, build

pytestmark = pytest.mark.only("linux")
FOLLOWED = set()


def follows(*pages):
    """Marks the test that runs all the commands of these pages, and gives it the last one's name."""
    FOLLOWED.update(pages)
    return pytest.mark.parametrize("page", pages[-1:])


def publish(world, config=LEAN + LAUNCH):
    """Leaves what the first commands of ops.md do: studio.key, game and repo."""
    game = write_tree(build(world.root / "game", "1.0"), {"sprout.toml": config})
    world.ops("publish", game, "--repo", world.repo, "--version", "1.0", "--key", world.key)
    world.game = world.root / "installed"


def test_every_command_is_run_or_says_why_not():
    for page in PAGES:
        assert page in FOLLOWED or not samples(page, "sh"), f"no test runs the commands of {page}"
        for block in manual.blocks(page):
            assert block.language not in ("", "bash", "shell", "console"), f"{page}: mark {block.code!r} as sh or text"


def prose_of(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_every_page_has_one():
    reached, broken = {ROOT / "README.md"}, []
    for page in PAGES.values():
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)):
            path, _, anchor = link.partition("#")
            target = (page.parent / path).resolve() if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {link}")
            reached |= {target} - {page}
    assert broken == []
    assert {*PAGES.values(), *ROOT.glob("docs/images/*")} - reached == set()


@follows("README.md")
def test_the_readme(world, page):
    with Terminal(world.root / "new", {"8000": free_port()}) as terminal:
        build(terminal.folder / "game", "1.0")
        assert terminal.follow(page).count("1.0") == 2  # the build has played, and then the install


@follows("ops.md")
def test_the_ops_guide(world, page):
    actual = {"8000": free_port(), "2030-05-01T18:00Z": iso(3600)}
    # The programs may be unoptimised, and compressing them well takes long.
    actual["ops installer"] = "ops installer --effort fast --budget 90MB"
    actual["ops programs"] = "ops programs --effort fast"
    with Terminal(world.root / "new", actual) as terminal:
        for name, version in {"game": "1.0", "game-linux": "2.1", "game-windows": "2.1 for Windows"}.items():
            build(terminal.folder / name, version)
        terminal.follow(page)
        world.game = terminal.folder / "installed"
        world.sprout("update", world.game)
        assert world.cat("version") == b"2.1\n"


@follows("players.md")
def test_the_players_guide_with_the_nginx_of_the_hosting_page(world, page):
    publish(world, 'boot_budget = "90MB"\n' + LAUNCH)
    make(world).rename(world.root / "kart-setup")
    shutil.copy(f"{world.key}.pub", world.root / "kart.key.pub")
    server = Server(free_port(), write_tree(world.root / "nginx", {}) / "requests.log")
    local = {"listen 80;": f"listen 127.0.0.1:{server.port};", "/srv/kart": str(world.repo)}
    with nginx_with(adapted(samples("hosting.md", "nginx", under="A folder behind nginx")[0], local), server):
        world.ops("verify", "--repo", world.repo, "--url", server.url)
        with Terminal(world.root, {"https://cdn.example.com/kart": server.url}) as terminal:
            assert terminal.follow(page).count("1.0") == 2
    assert (world.root / "sprout-support.json").exists() and not (world.root / "kart/.sprout").exists()


@needs_plain_build
@follows("install.md", "sdk.md")
def test_the_sdk_guide_after_installing_sprout(world, page):
    publish(world)
    world.install("--all")
    scene = Scene()
    scene.node("rock", mesh=scene.ground(2), translation=[100, 0, 5])
    files = {"hello.c": samples(page, "c")[0], "world.glb": scene.glb(), "game/ground/0_0.png": png(32, 32)}
    write_tree(world.root, files | {"build": Link(BIN.parent)})
    with Terminal(world.root, {"sprout top": "sprout top --for 1s"}) as terminal:
        terminal.follow("install.md")
        assert "The rules: be kind" in terminal.follow(page)
        project = "cmake_minimum_required(VERSION 3.25)\nproject(Hello C)\nadd_executable(game hello.c)\n"
        write_tree(world.root, {"CMakeLists.txt": project + samples(page, "cmake")[0]})
        terminal.run("cmake -G Ninja -B out . && ninja -C out && cmake --install out --prefix game")
        assert "The rules: be kind" in terminal.run("game/game")
    assert (world.root / "game/world/cells/1_0.glb").exists() and (world.root / "game/overview.jpg").exists()


@follows("hosting.md")
def test_the_hosting_page(world, bucket, s3, page):
    (report,) = samples(page, "text")
    line = f'192.0.2.1 - - [02/Jan/2027:12:00:00 +0000] "GET {report.strip()} HTTP/1.1" 204 0 "-" "Sprout"\n'
    log = "".join(adapted(line, {"release=1.5": f"release={version}"}) * 100 for version in ("1.0", "1.1"))
    actual = {"s3://studio-games/kart": world.repo, "/var/log/nginx": write_tree(world.root / "logs", {"log": log})}
    with manual.cache_before(s3, world.repo, write_tree(world.root / "nginx", {})) as cache:
        hosts = {"cdn": cache.front.url.rstrip("/"), "eu": cache.origin.url + bucket + "/game", "us": world.origin.url}
        actual |= {f"https://{name}.example.com/kart": url for name, url in hosts.items()}
        with Terminal(world.root, actual) as terminal:
            terminal.follow(page)
        assert cache.front.replies()


@follows("login.md")
def test_the_login_page(world, page):
    write_tree(world.root / "game", {"login": Program(b"#!/bin/sh\necho ticket t\n")})
    publish(world, LEAN + LAUNCH + '[login]\ncommand = ["login"]\n')
    world.install()
    (servers,) = samples(page, "toml", under="The server list")
    here = world.origin.url.removeprefix("http://").rstrip("/")
    write_tree(world.root, {"servers.toml": adapted(servers, {"eu1.example.com:7777": here})})
    with Terminal(world.root) as terminal:
        printed = terminal.follow(page)
    assert any("Europe" in line for line in printed) and printed[-1] == "1.0"


@follows("security.md")
def test_the_security_page(world, page):
    publish(world)
    world.install()
    with Terminal(world.root, {"2030-05-01T18:00Z": iso(3600)}) as terminal:
        terminal.follow(page)
    world.sprout("update", world.game)
    stolen = world.ops("renew", "--repo", world.repo, "--key", world.root / "ci2.key", ok=False)
    assert "signed by another key" in stolen.stderr


@follows("formats.md")
def test_the_formats_page(world, page):
    publish(world)
    with Terminal(world.root) as terminal:
        assert terminal.follow(page)[0].startswith("sprout-signed-by ")
