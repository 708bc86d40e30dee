"""The Windows programs under Wine: SuperTux's data in both directions, their size, and the IPC round trip."""

import filecmp
import json
import os
import re
import time
from pathlib import Path

from bench.harness import BIN, ROOT, Bench, Word, call, package
from bench.program_size import compressed_size
from bench.servers import nginx

WINDOWS = ROOT / "build/windows"


def supertux() -> Path:
    return package("bookworm", "supertux-data") / "usr/share/games/supertux2"


def prepare() -> None:
    supertux()
    call(ROOT / "run", "windows")
    call("ninja", "-C", WINDOWS, "round_trip_bench")
    prepare_wine()


def prepare_wine() -> None:
    # Wine's server cannot serve processes in another namespace, so the benchmark must start its own.
    variables = call("bash", "-c", '. "$0" && use_wine && wineserver --wait && env -0', ROOT / "scripts/wine.sh")
    os.environ.update(re.findall(r"\b(WINE\w+|LC_ALL)=([^\0]*)", variables))


def regular_files(root: Path) -> list[Path]:
    return sorted(path.relative_to(root) for path in root.rglob("*") if path.is_file() and not path.is_symlink())


def same_files(build: Path, copy: Path) -> bool:
    paths = regular_files(build)
    return paths == regular_files(copy) and all(filecmp.cmp(build / path, copy / path, False) for path in paths)


def wine(program: str) -> list[Word]:
    return ["wine", WINDOWS / f"bin/{program}.exe"]


def carry(bench: Bench, name: str, ops: list[Word], sprout: list[Word]) -> Path:
    """Publishes, installs and exports SuperTux's data. Returns the install."""
    work = bench.folder()
    key, repo, install, out, config = (work / leaf for leaf in ("key", "repo", "超级企鹅", "导出", "sprout.toml"))
    # Debian links two fonts to other packages.
    links = [str(path.relative_to(supertux())) for path in supertux().rglob("*") if path.is_symlink()]
    config.write_text(f"[[rule]]\nmatch = {json.dumps(links)}\nexclude = true\n")
    call(*ops, "keygen", key)
    call(*ops, "publish", supertux(), "--repo", repo, "--key", key, "--config", config, "--version=1", "--effort=fast")
    with nginx(repo, work) as server:
        started = time.monotonic()
        call(*sprout, "install", server.url, install, "--trust", f"{key}.pub", "--all")
        bench.figure(f"{name}: install", time.monotonic() - started, "s")
        call(*sprout, "export", install, out)
    bench.check(f"{name}: {len(regular_files(out)):,} files identical", same_files(supertux(), out))
    return install


def run(bench: Bench) -> None:
    player = [WINDOWS / "bin" / name for name in ("sprout.exe", "sproutd.exe", "sprout.dll")]
    for file in player:
        bench.figure(file.name, file.stat().st_size / 1e6, "MB")
    bench.figure("the three, each compressed", sum(compressed_size([file]) for file in player) / 1e6, "MB", at_most=8)
    bench.figure("sprout.dll, 32-bit", (ROOT / "build/windows32/bin/sprout.dll").stat().st_size / 1e6, "MB")
    install = carry(bench, "Linux to Wine", [BIN / "sprout-ops"], wine("sprout"))
    trips = json.loads(call("wine", WINDOWS / "tests/bin/round_trip_bench.exe", install))
    bench.figure("round trip of a request under Wine, median", float(trips["median_us"]), "µs")
    carry(bench, "Wine to Linux", wine("sprout-ops"), [BIN / "sprout"])
