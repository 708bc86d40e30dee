"""`sprout-ops verify --url`, against nginx set up rightly and wrongly."""

import json
import shutil

import pytest
from installers import programs, release_programs
from nginx import RECOMMENDED, Nginx
from programs import noise, prose

pytestmark = pytest.mark.only("linux")


@pytest.fixture(autouse=True)
def published(world):
    world.publish("1", {"a": noise(200_000, 1), "b": prose(50_000, 2)})


def verify(world, url, *arguments):
    result = world.ops("verify", "--repo", world.repo, "--url", url, "--json", *arguments, ok=None)
    found = json.loads(result.stdout)
    assert result.returncode == (1 if found["problems"] else 0)
    return found


def test_the_recommended_settings_pass(world):
    found = verify(world, Nginx(world).url)
    assert found["problems"] + found["warnings"] == []


@pytest.mark.parametrize(
    "server, kind, setting",
    [
        ("max_ranges 0;" + RECOMMENDED, "problems", "max_ranges"),
        ("expires 1y;", "problems", "must-revalidate"),
        ("add_header Cache-Control no-cache;", "warnings", "immutable"),
        ("gzip on; gzip_types *;" + RECOMMENDED, "warnings", "gzip off"),
        ("keepalive_timeout 0;" + RECOMMENDED, "warnings", "keepalive_timeout"),
        (RECOMMENDED.replace('immutable, no-transform"', 'immutable" always'), "warnings", "always"),
        (RECOMMENDED + "location /packs/ { add_header Content-Encoding gzip; }", "problems", "Content-Encoding"),
    ],
    ids=["ranges", "channel", "packs", "gzip", "keep-alive", "404", "encoding"],
)
def test_a_wrong_setting_is_named_once(world, server, kind, setting):
    found = verify(world, Nginx(world, server).url)
    assert len(found["problems"] + found["warnings"]) == 1 and setting in found[kind][0]


def test_a_cache_that_keeps_the_channel_is_found(world):
    keeps = "proxy_cache all; proxy_cache_valid 1h; proxy_ignore_headers Cache-Control; proxy_force_ranges on;"
    location = f"location / {{ proxy_pass {Nginx(world).url}; {keeps} }}"
    cache = Nginx(world, location, http="proxy_cache_path cache keys_zone=all:1m;")
    assert verify(world, cache.url)["problems"] == []
    world.publish("2", {"a": "2"})
    (problem,) = verify(world, cache.url)["problems"]
    assert "number 1" in problem and "purge" in problem


def test_a_copy_that_lacks_the_programs_is_found(world):
    before = set(world.repo.glob("packs/*"))
    release_programs(world, programs(world, "new"))
    (pack,) = set(world.repo.glob("packs/*")) - before
    copy = shutil.copytree(world.repo, world.root / "copy", ignore=shutil.ignore_patterns(pack.name))
    (problem,) = verify(world, Nginx(world, root=copy).url)["problems"]
    assert pack.name in problem and "404" in problem


def test_a_copy_that_lacks_the_notes_or_alters_them_is_found(world):
    (notes := world.root / "notes.txt").write_text("Fixes")
    world.promote("1", "--notes", notes)
    copy = shutil.copytree(world.repo, world.root / "copy", ignore=shutil.ignore_patterns("latest"))
    url = Nginx(world, root=copy).url
    assert verify(world, url)["problems"] == []
    (served,) = copy.glob("notes/1/[0-9a-f]*")
    served.write_text("Foxes")
    (problem,) = verify(world, url)["problems"]
    assert served.name in problem and "differs" in problem
    served.unlink()
    (problem,) = verify(world, url)["problems"]
    assert served.name in problem and "404" in problem


def test_a_ca_that_is_no_certificate_is_named(world):
    arguments = ["--repo", world.repo, "--url", world.origin.url, "--ca", f"{world.key}.pub"]
    assert "no PEM certificate" in world.ops("verify", *arguments, ok=False).stderr


def test_each_mirror_is_checked(world):
    copies = {name: world.root / name for name in ("sound", "lagging", "damaged")}
    urls = {name: Nginx(world, root=folder).url for name, folder in copies.items()}
    world.origin.stop()
    world.ops("mirrors", *urls.values(), world.origin.url, "--repo", world.repo, "--key", world.key)
    shutil.copytree(world.repo, copies["lagging"])
    world.publish("2", {"a": noise(200_000, 3)})
    for name in ("sound", "damaged"):
        shutil.copytree(world.repo, copies[name])
    for pack in (copies["damaged"] / "packs").iterdir():
        if pack.stat().st_size > 100_000:
            pack.write_bytes(bytes(1000) + pack.read_bytes()[1000:])
    own = Nginx(world).url

    def of(url, found):
        return " ".join(problem for problem in found["problems"] if problem.startswith(url + "/"))

    found = verify(world, own)
    assert len(found["addresses"]) == 5
    assert of(own, found) == of(urls["sound"], found) == ""
    assert "number 2" in of(urls["lagging"], found) and "404" in of(urls["lagging"], found)
    assert "differs" in of(urls["damaged"], found)
    assert "server is up" in of(world.origin.url, found)
    assert of(urls["damaged"], verify(world, own, "--quick")) == ""
