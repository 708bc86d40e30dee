"""The sizes of byte differs' patches between two folders."""

from pathlib import Path

from bench.harness import Bench, call, need

LARGE = 100_000_000  # past this, zstd's best level takes many minutes


def prepare() -> None:
    need("xdelta3", "zstd")


def _tar(folder: Path, archive: Path) -> Path:
    call("tar", "--sort=name", "--mtime=@0", "--owner=0", "--group=0", "-C", folder, "-cf", archive, ".")
    return archive


def patch_sizes(bench: Bench, old: Path, new: Path) -> dict[str, int]:
    """Each diffs a tar of the whole folder, so that it can match across files."""
    scratch = bench.folder()
    old, new, patch = _tar(old, scratch / "old.tar"), _tar(new, scratch / "new.tar"), scratch / "patch"
    size = old.stat().st_size
    level = "-3" if size > LARGE else "-19"
    window = str(max(size, 1 << 20))
    commands: dict[str, list[str | Path]] = {
        "xdelta3 -9": ["xdelta3", "-9", "-f", "-B", window, "-s", old, new, patch],
        f"zstd {level} --patch-from": ["zstd", level, "-f", "--long=30", "--patch-from", old, new, "-o", patch],
    }
    if hdiffz := bench.options.hdiffz:
        for codec in ["lzma2-9-64m"] if size > LARGE else ["lzma2-9-64m", "zstd-22-26"]:
            commands[f"hdiffz -m-4 -c-{codec}"] = [hdiffz, "-m-4", f"-c-{codec}", "-d", "-f", old, new, patch]
    sizes = {}
    for name, command in commands.items():
        call(*command)
        sizes[name] = patch.stat().st_size
    return sizes
