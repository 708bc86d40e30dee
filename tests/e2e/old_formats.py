"""old_formats.py NAME: makes tests/fixtures/NAME with the built programs: a repo, two installs and a trace.

Make a set for each release that changes a format, and never change one that a release has made.
"""

import base64
import contextlib
import hashlib
import io
import json
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import wave
import zipfile
from pathlib import Path

from installers import png
from operations import change, delegate
from platforms import LINUX
from programs import LEAN, Link, Program, World, prose, until, write_tree

ROOT = Path(__file__).resolve().parents[2]
SETS = ROOT / "tests/fixtures"
ADDRESS = "http://repo.invalid"  # in a set, in place of the test's own server
CONFIG = LEAN + '[launch]\ncommand = ["game.sh"]\n[[rule]]\nmatch = "*.png"\nstand_in = "smaller-image"\ntags = "art"\n'
CONFIG += '[[rule]]\nmatch = "story.txt"\nneeds = "items/*"\n[launcher]\nstudio = "Studio"\n[peers]\nlan = false\n'
VERSION = re.compile(r"\bk\w*(?:Format|Version|Protocol) = (\d+);|kMagic = 0x(\d\d)'|\"uses-v(\d+)\"")
# Formats that a set does not hold, and why.
NOT_KEPT = {
    "ipc/|server_tools/stand_ins/": "not a file's format",
    "core/(format/usage|install/use_log|net/torrent/crowd)|downloader/(peers|sources)/": "notes that may be lost",
    "server_tools/gltf/": "not Sprout's",
    "server_tools/repo/claims": "gone when a publish ends",
    "core/format/(bundle|installer_file|install_plan)|core/install/own_programs": "only beside megabytes of programs",
    "vfs/mount/": "only after a game has run on a mount",
}


def format_versions():
    """Each source file that states a format's version, with that version."""
    found = {}
    for folder in ("core", "downloader", "ipc", "launcher", "server_tools", "vfs"):
        for source in sorted((ROOT / folder).rglob("*.[ch]pp")):
            name = source.relative_to(ROOT).as_posix()
            versions = [int("".join(groups)) for groups in VERSION.findall(source.read_text())]
            if versions and not any(re.match(pattern, name) for pattern in NOT_KEPT):
                found[name] = max(versions)
    return found


def use_known_key(world):
    """The key is no secret: it is worked out here, so that none is kept in a set."""
    encoded = base64.b64encode(bytes.fromhex("302e020100300506032b657004220420") + hashlib.sha256(b"fixtures").digest())
    label = "PRIVATE KEY"
    world.key.write_text(f"-----BEGIN {label}-----\n{encoded.decode()}\n-----END {label}-----\n")


def digests(folder):
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file() and ".sprout" not in path.parts)
    found = {path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()[:16] for path in paths}
    return {name: digest for name, digest in found.items() if name != "sprout.toml"}


def build(edition):
    """Each edition changes the last a little, so that it is patched, through each transform that can be had here."""
    archive, sound = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr(zipfile.ZipInfo("a"), b"new" * edition + prose(9000, 1), zipfile.ZIP_DEFLATED)
    with wave.open(sound, "wb") as samples:
        samples.setparams((1, 2, 8000, 0, "NONE", ""))
        samples.writeframes(b"".join((i * i % 251 * (40 + edition)).to_bytes(2, "little") for i in range(3000)))
    story = prose(8000, 2)
    return {
        "game.sh": Program(f'#!/bin/sh\necho edition {edition}\nexec "$@"\n'.encode()),
        "story.txt": story[:4000] + b"new" * edition + story[4000:],
        "long.bin": bytes(1_200_000) + bytes([edition]),
        "data.pk3": archive.getvalue(),
        "tone.wav": sound.getvalue(),
        "hero.png": png(256, 256 + edition),
        "land.pages": b"SPROUT-PAGE\1\x13\0\0\0\1\1\4page",
        "items/caf\u00e9.txt": "one",
        "items/empty": "",
        "latest": Link("story.txt"),
        "saves": None,
    }


def make(world):
    """Version 1 is installed, 2 is live, and 3 is sealed. Returns each one's digests."""
    use_known_key(world)
    public = world.root / "studio.key.pub"
    public.write_bytes(subprocess.check_output(["openssl", "pkey", "-in", world.key, "-pubout"]))
    draft = write_tree(world.root / "draft", build(1) | {"sprout.toml": CONFIG})
    world.sprout("play", draft, "--record", world.root / "trace", "--", LINUX.reader()[0], "read", "story.txt")
    notes = write_tree(world.root, {"notes": "Notes"})
    options = ("--trace", world.root / "trace", "--notes", notes / "notes")
    builds = {"1": world.publish("1", build(1), CONFIG, *options)}
    change(world, "rekey", delegate(world, world.key, "--for", "36500d"))
    change(world, "renew", "--for", "36500d")
    world.install("--all", folder=world.root / "store")
    world.install("--plain", folder=world.root / "plain")
    world.sprout("config", world.root / "store", "fill", "off")
    builds["2"] = world.publish("2", build(2), CONFIG, *options)
    builds["3"] = world.publish("3", build(3), CONFIG, "--sealed")
    until(lambda: not world.daemons())
    return {version: digests(folder) for version, folder in builds.items()}


def replace_address(install, old, new):
    for path in (install / ".sprout").glob("*.json"):
        path.write_text(path.read_text().replace(old, new))


def pack(world, path):
    """With nothing of the machine that made it."""
    for install in (world.root / "store", world.root / "plain"):
        shutil.rmtree(install / ".sprout/logs")
        state = install / ".sprout/state.json"
        state.write_text(json.dumps(json.loads(state.read_text()) | {"daemon": ""}))
        replace_address(install, world.origin.url, ADDRESS)

    def anonymous(member):
        content = (world.root / member.name).read_bytes() if member.isfile() else b""
        assert not any(str(folder).encode() in content for folder in (world.root, ROOT)), f"{member.name} holds a path"
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    with tarfile.open(path, "w:xz", format=tarfile.GNU_FORMAT) as archive:
        for name in ("repo", "store", "plain", "trace", "studio.key.pub"):
            archive.add(world.root / name, name, filter=anonymous)


def unpack(world, folder):
    """Returns the set's description."""
    with tarfile.open(folder / "files.tar.xz") as archive:
        archive.extractall(world.root)
    use_known_key(world)
    for install in ("store", "plain"):
        replace_address(world.root / install, ADDRESS, world.origin.url)
    return json.loads((folder / "set.json").read_text())


def main(name):
    folder = SETS / name
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, contextlib.closing(World(Path(scratch), LINUX)) as world:
        description = {"formats": format_versions(), "files": make(world)}
        pack(world, folder / "files.tar.xz")
    (folder / "set.json").write_text(json.dumps(description, indent=1) + "\n")


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
