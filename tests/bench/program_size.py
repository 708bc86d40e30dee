"""What a player downloads before the game: Sprout's programs, and the libraries that a minimal Debian lacks."""

import re
import subprocess
from pathlib import Path

from bench.harness import BIN, call


def minimal_system() -> set[str]:
    """The required packages and apt, with all that they depend on: what `debootstrap --variant=minbase` installs."""
    depends, pending = {}, ["apt"]
    for line in call("dpkg-query", "-Wf", "${Package}\t${Priority}\t${Pre-Depends},${Depends}\n").splitlines():
        name, priority, relations = line.split("\t")
        depends[name] = re.findall(r"(?:^|,) ?([a-z0-9.+-]+)", relations)
        if priority == "required":
            pending.append(name)
    found: set[str] = set()
    while pending:
        name = pending.pop()
        if name in depends and name not in found:
            found.add(name)
            pending += depends[name]
    return found


def programs() -> list[Path]:
    return sorted({(BIN / name).resolve() for name in ("sprout", "sproutd")})


def missing_libraries() -> list[Path]:
    linked = {Path(path).resolve() for path in re.findall(r"=> (/\S+)", call("ldd", *programs()))}
    present = {Path(line).name for line in call("dpkg-query", "-L", *_native(minimal_system())).splitlines()}
    return sorted(library for library in linked if library.name not in present)


def _native(packages: set[str]) -> list[str]:
    architecture = call("dpkg", "--print-architecture").strip()
    listed = call("dpkg-query", "-Wf", "${Package}:${Architecture}\n", *packages).split()
    return [name for name in listed if name.endswith(f":{architecture}")]


def compressed_size(files: list[Path]) -> int:
    joined = b"".join(file.read_bytes() for file in files)
    return len(subprocess.run(["xz"], input=joined, stdout=subprocess.PIPE, check=True).stdout)
