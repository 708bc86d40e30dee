"""Ways to make life hard for the programs of one test: kills at a chosen step, a small disk, no privileges."""

import os
import shutil
import subprocess
from pathlib import Path

from programs import BIN, Program, until, write_tree


def next_daemon_suffers(world, calls, harm):
    """Has strace do this to these system calls of the one sproutd that may start in the environment returned.

    Also returns the file that appears when that sproutd has ended.
    """
    world.end_daemons()
    folder = world.root / "tracer"
    shutil.rmtree(folder, ignore_errors=True)
    tracer = f"strace -E LSAN_OPTIONS=detect_leaks=0 -f -qq -o /dev/null -e trace={calls} -e inject={calls}:{harm}"
    script = f'#!/bin/sh\nmkdir "{folder}/once" || exit\n{tracer} "{BIN}/sproutd" "$1"\n: >"{folder}/ended"\n'
    write_tree(folder, {"start": Program(script.encode())})
    return os.environ | {"SPROUT_DAEMON": str(folder / "start")}, folder / "ended"


def run_and_kill(world, calls, count, *arguments):
    """Runs `sprout`, whose sproutd gets SIGKILL as a thread begins its `count`th of any one of these system calls.

    Nothing is left running. Returns whether the command was cut short.
    """
    environment, ended = next_daemon_suffers(world, calls, f"signal=KILL:when={count}")
    launcher = world.start("sprout", *arguments, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    until(lambda: launcher.poll() is not None or ended.exists())
    launcher.kill()
    errors = launcher.communicate()[1]
    assert launcher.returncode <= 0, errors
    world.kill_daemons()
    until(ended.exists)
    return launcher.returncode != 0


def run_player_under(world, *wrapper):
    command = world.command
    world.command = lambda program, arguments: [*(wrapper if program == "sprout" else ()), *command(program, arguments)]


def obey_modes(world):
    """Root passes any mode, unlike a player."""
    if os.geteuid() == 0:
        run_player_under(world, "setpriv", "--bounding-set=-dac_override,-dac_read_search")


def use_small_disk(world, size):
    """Puts the install on a tmpfs that only its programs see, and returns the path by which the test sees that."""
    disk = world.root / "disk"
    disk.mkdir()
    script = f'mount -t tmpfs -o size={size} none "$0" && echo mounted && exec sleep 600'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, disk]
    holder = subprocess.Popen(command, stdout=subprocess.PIPE)
    world.started.append(holder)
    assert holder.stdout.readline() == b"mounted\n"
    run_player_under(world, "nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials")
    world.game = disk / "game"
    return Path(f"/proc/{holder.pid}/root{disk}")
