"""What a player downloads before the game: Sprout's programs, and the libraries that they carry."""

import json
import subprocess
from pathlib import Path

from bench.harness import Bench, sprout_ops


def in_installer(bench: Bench, repo: Path) -> int:
    """As a Linux installer holds them."""
    options = ["--url", "http://127.0.0.1", "--stub", "--json"]
    made = sprout_ops("installer", "--repo", repo, "--out", bench.folder() / "stub", *options)
    return int(json.loads(made)["programs_size"])


def compressed_size(files: list[Path]) -> int:
    joined = b"".join(file.read_bytes() for file in files)
    return len(subprocess.run(["xz"], input=joined, stdout=subprocess.PIPE, check=True).stdout)
