"""What the tests of channels, keys and sealed releases share."""

import email.utils
import json
import subprocess
import time

from programs import LEAN, Program

SHOW = {"game.sh": Program(b"#!/bin/sh\ncat menu\n")}
PLAYABLE = LEAN + '[[rule]]\nmatch = "menu"\npriority = "boot"\n[launch]\ncommand = ["game.sh"]\nmount = true\n'
DAY = 86_400


def iso(seconds_from_now):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + seconds_from_now))


def set_server_clock(world, seconds_ahead):
    date = email.utils.formatdate(time.time() + seconds_ahead, usegmt=True)
    world.origin.tamper = lambda exchange: exchange.headers.update(Date=date)


def publish(world, version, *arguments):
    """A playable release that prints its version."""
    return world.publish(version, {"menu": version, **SHOW}, PLAYABLE, *arguments)


def change(world, *arguments, key=None, **options):
    return world.ops(*arguments, "--repo", world.repo, "--key", key or world.key, **options)


def listed(world, command, *arguments):
    return json.loads(world.ops(command, "--repo", world.repo, "--json", *arguments).stdout)[command]


def served(world, name="live"):
    return json.loads((world.repo / "channels" / name).read_text().splitlines()[2])


def update(world, *arguments, folder=None, **options):
    """Returns the version that the install is then on."""
    return json.loads(world.sprout("update", folder or world.game, "--json", *arguments, **options).stdout)["version"]


def refusal(world, **options):
    return world.sprout("update", world.game, ok=False, **options).stderr


def play(world, **options):
    return world.sprout("play", world.game, **options)


def keygen(world, name):
    world.ops("keygen", world.root / name)
    return world.root / name


def serve_signed(world, channel, key):
    """Puts any channel at all in the repo, as the holder of `key` could."""
    text = world.root / "channel.json"
    text.write_text(json.dumps(channel) + "\n")
    public = subprocess.check_output(["openssl", "pkey", "-in", key, "-pubout", "-outform", "DER"])[-32:]
    signature = subprocess.check_output(["openssl", "pkeyutl", "-sign", "-rawin", "-inkey", key, "-in", text])
    head = f"sprout-signed-by {public.hex()}\ned25519 {signature.hex()}\n"
    (world.repo / "channels" / channel["name"]).write_text(head + text.read_text())


def delegate(world, publisher, *arguments, root=None, **options):
    grants = world.root / "keys.json"
    names = ["--root", root or world.key, "--publisher", f"{publisher}.pub", "--repo", world.repo]
    world.ops("delegate", grants, *names, *arguments, **options)
    return grants


def hand_over(world, name, *arguments, root=None):
    """Makes a publishing key, and puts it in force in place of any other."""
    key = keygen(world, name)
    change(world, "rekey", delegate(world, key, *arguments, root=root), key=key)
    return key
