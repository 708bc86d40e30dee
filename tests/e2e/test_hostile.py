"""A release that is correctly signed, and made to do harm, can neither write outside the install nor fill memory."""

import dataclasses
import json
import os

import pytest
from forgery import FILE, PACK, Forgery, chunk_ref, counted, entry, entry_key, extent_key, varint
from platforms import LINUX, PLAYER
from programs import SANITISED, snapshot, write_tree

pytestmark = pytest.mark.portable
# Sanitizers reserve terabytes.
CAPS = ("prlimit", "--cpu=30", *(() if SANITISED else ("--data=600000000",)))


@pytest.fixture
def forgery(world):
    """Its player, and the sproutd that it starts, have little memory and time."""
    world.game = write_tree(world.root / "home", {"diary": "mine", "game": None}) / "game"
    if PLAYER is LINUX:
        world.player = world.studio = dataclasses.replace(LINUX, runner=CAPS)
    return Forgery(world)


def refusals(world, *modes):
    """What each kind of install says; and nothing of the forgery has reached a real file."""
    said = []
    for mode in modes or ("--plain", "--all"):
        folder = world.game / (mode.strip("-") or "boot")
        result = world.install(*mode.split(), folder=folder, ok=False)
        assert result.returncode == 1 and snapshot(folder) == {}
        said.append(result.stderr)
    home = world.game.parent
    assert sorted(os.listdir(home)) == ["diary", "game"] and (home / "diary").read_text() == "mine"
    assert set(os.listdir(world.game)) <= {"plain", "all", "boot"}
    assert not any(path.is_file() and path.read_bytes() == b"forged" for path in home.rglob("*"))
    return said


def test_a_harmless_forgery_installs(world, forgery):
    forgery.folder("data")
    forgery.file("data/a")
    forgery.sign()
    world.install("--plain")
    assert (world.game / "data/a").read_bytes() == b"forged"


def link_then_file(forgery, home):
    forgery.link("out", "../..")
    forgery.file("out/diary")


def links_that_climb_together(forgery, home):
    forgery.folder("a")
    forgery.link("a/up", "..")
    forgery.link("out", "a/up/..")


def own_folder(name):
    def forge(forgery, home):
        forgery.folder(name)
        forgery.file(f"{name}/trust.json")

    return forge


def twins(forgery, home):
    forgery.link("a", ".")
    forgery.file("b", spelling="a")


ESCAPES = {
    "dots": lambda forgery, home: forgery.file("../../diary"),
    "dots as a name": lambda forgery, home: forgery.file("a", key=b"e\0../../diary"),
    "dots in a spelling": lambda forgery, home: forgery.file("a", spelling="../../diary"),
    "absolute": lambda forgery, home: forgery.file(f"{home}/diary"),
    "nul": lambda forgery, home: forgery.file("a", key=b"e\0..\0/diary"),
    "absolute link": lambda forgery, home: forgery.link("out", home),
    "link into the own folder": lambda forgery, home: forgery.link("in", ".sprout/trust.json"),
    "link then file": link_then_file,
    "links that climb together": links_that_climb_together,
    "own folder": own_folder(".sprout"),
    "own folder in capitals": own_folder(".SPROUT"),
    "own folder with a long s": own_folder(".\u017fprout"),
    "own folder's short name": own_folder("SPROUT~1"),
    "twins": twins,
}


@pytest.mark.parametrize("escape", ESCAPES)
def test_no_path_leads_out(world, forgery, escape):
    ESCAPES[escape](forgery, world.game.parent)
    forgery.sign()
    assert all("tell the game's publisher" in said for said in refusals(world))


@pytest.mark.only("windows")
@pytest.mark.parametrize(
    "names", [[r"..\..\diary"], ["C:diary"], ["a:stream"], [".sprout."], ["nul.txt"], ["A", "a"], ["\u00e9", "e\u0301"]]
)
def test_no_name_that_windows_reads_otherwise_is_placed(world, forgery, names):
    for name in names:
        forgery.file(name)
    forgery.sign()
    assert all("tell the game's publisher" in said for said in refusals(world, "--plain"))


def repeated_page(forgery):
    """Seven small pages that would list 500 ** 6 files."""
    below, root = forgery.page(0, [(entry_key("000"), entry(FILE))])
    for height in range(1, 7):
        below, root = forgery.page(height, [(entry_key(f"{i:03}"), below) for i in range(500)])
    forgery.sign({"manifest": root})


def too_many_bytes(forgery):
    forgery.manifest = {entry_key(name): entry(FILE, 500 * 10**9) for name in "abcde"}
    forgery.sign()


def too_large_a_file(forgery):
    forgery.manifest = {entry_key("a"): entry(FILE, 500 * 10**9 + 1)}
    forgery.sign()


def crumbs(forgery):
    forgery.manifest[entry_key("a")] = entry(FILE, 10**9)
    for end in range(250, 5000, 250):
        forgery.manifest[extent_key(entry_key("a"), end)] = varint(250) + chunk_ref(b"x") * 250
    forgery.sign()


def inflating_chunk(forgery):
    """A zstd frame of 8,000 blocks, each a run of 128 KiB."""
    forgery.file("a", bytes(50_000), wire=b"\x28\xb5\x2f\xfd\x00\x38" + b"\x02\x00\x10\x00" * 8000 + b"\x01\0\0")
    forgery.sign()


def dictionaries(forgery):
    address = chunk_ref(bytes(60_000)) + PACK + varint(forgery.store(bytes(60_000))) + varint(60_000)
    forgery.file("a")
    forgery.sign(layout={"dictionaries": [address.hex()] * 50_000})


def torrent_tables(forgery):
    forgery.sign(layout={"peers": {"tables": [(chunk_ref(bytes(60_000)) + PACK + b"\0\1").hex()] * 50_000}})


def staged_again_and_again(forgery):
    forgery.file("a")
    forgery.index[b"s\0\0\0a\0\0"] = b"\0\0" * 1000
    forgery.sign()


BOMBS = {
    "a page that repeats": (repeated_page, "out of place"),
    "stated files": (lambda forgery: forgery.sign({"files": 4_000_001}), "passes the limit of 4000000 files"),
    "stated bytes": (lambda forgery: forgery.sign({"bytes": 2**63}), "or 2000.00 GB"),
    "listed bytes": (too_many_bytes, "2000000000000 bytes"),
    "a file's size": (too_large_a_file, "limit of 500000000000 bytes"),
    "chunks of one byte": (crumbs, "too many chunks"),
    "a chunk that inflates": (inflating_chunk, "damaged data"),
    "dictionaries": (dictionaries, "limit of 16 dictionaries"),
    "ranges that repeat": (staged_again_and_again, "index of packs is damaged"),
    "torrents": (torrent_tables, "limit of 200 tables"),
    "grants": (lambda forgery: forgery.sign(channel={"grants": [{}] * 3_000_000}), "limit of 500000 values"),
    "programs": (lambda forgery: forgery.sign(channel={"programs": {"linux": {"size": 2**32 - 1}}}), "programs pass"),
}


@pytest.mark.parametrize("bomb", BOMBS)
def test_a_bomb_is_refused_within_the_caps(world, forgery, bomb):
    forge, message = BOMBS[bomb]
    forge(forgery)
    assert message in refusals(world, "" if forge is staged_again_and_again else "--plain")[0]


def test_a_file_that_is_staged_over_and_over_is_listed_once(world, forgery):
    key, count = entry_key("a"), 1000
    forgery.manifest[key] = entry(FILE, count, chunk_ref(b"x") * count)
    forgery.index[extent_key(key, count)] = (b"\1" + PACK + bytes(4)) * count
    forgery.store(b"x")
    forgery.index |= {b"s\0\0\0a\0" + varint(number): b"\0\0" for number in range(20_000)}
    forgery.sign()
    world.install()
    assert world.cat("a") == b"x" * count


def test_loops_of_ties_and_links_end(world, forgery):
    forgery.file("a", needs=b"one", group=b"both")
    forgery.file("b", needs=b"two", group=b"both")
    for name, items in {b"one": [b"b", b"/two"], b"two": [b"a", b"/one", b"/two"], b"both": [b"a", b"b"]}.items():
        forgery.manifest[b"t" + name + bytes(9)] = b"".join(map(counted, items))
    forgery.link("loop", "loop")
    forgery.sign()
    world.install()
    assert world.cat("a") == b"forged"
    assert "loop" in world.sprout("cat", world.game, "loop", ok=False).stderr


@pytest.mark.only("linux")
@pytest.mark.parametrize("sizes, message", [([500 * 10**9 + 1], "500.00 GB"), ([450 * 10**9] * 5, "2000.00 GB")])
def test_a_build_past_the_limits_is_refused_before_it_is_read(world, forgery, sizes, message):
    build = write_tree(world.root / "build", {f"{i}.pak": b"" for i in range(len(sizes))})
    for path, size in zip(build.iterdir(), sizes):
        os.truncate(path, size)
    said = world.ops("publish", build, "--repo", world.repo, "--version", "1", "--key", world.key, ok=False).stderr
    assert f"passes the limit of {message}; split it" in said


@pytest.mark.only("linux")
def test_more_paths_than_fit_a_message_are_cut_short(world):
    world.publish("1", {"a": "a"})
    world.install("--plain")
    deep = "/".join(["d" * 250] * 14)
    write_tree(world.game / deep, {str(i): "" for i in range(2400)})
    assert json.loads(world.sprout("uninstall", world.game, "--yes", "--json").stdout)["kept"][-1].endswith(" more")
    assert len(os.listdir(world.game / deep)) == 2400
