"""layers.py FILE...: checks that includes point only downward in the table of docs/architecture.md."""

import posixpath
import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

PUBLIC_HEADERS = "vfs/include"

# What each layer may include, beside itself. A file belongs to the deepest layer that holds it.
MAY_USE: dict[str, list[str]] = {
    "core": [],
    "core/net": ["core"],
    "core/codec": ["core"],
    "ipc": ["core"],
    PUBLIC_HEADERS: [],
    "vfs": [PUBLIC_HEADERS, "ipc", "core"],
    "downloader": ["ipc", "core/net", "core/codec", "core"],
    "launcher": ["vfs", PUBLIC_HEADERS, "ipc", "core/net", "core"],
    "server_tools": ["downloader/schedule/", "downloader/plan/", "core/net", "core/codec", "core"],
    "examples": [PUBLIC_HEADERS],
}


def layer_of(path: str) -> str | None:
    return next((str(folder) for folder in PurePosixPath(path).parents if str(folder) in MAY_USE), None)


def included_file(source: str, name: str) -> str | None:
    """The project's file that an include names; None for another library's."""
    candidates = (posixpath.join(folder, name) for folder in (posixpath.dirname(source), "", PUBLIC_HEADERS))
    return next((posixpath.normpath(path) for path in candidates if Path(path).is_file()), None)


def is_allowed(layer: str, target: str) -> bool:
    parts = tuple(part for part in MAY_USE[layer] if part.endswith("/"))
    return layer_of(target) in (layer, *MAY_USE[layer]) or target.startswith(parts)


def problems(source: str) -> Iterator[str]:
    layer = layer_of(source)
    if layer is None:
        if not source.startswith("tests/"):
            yield f"{source}: lies in no layer; add its folder to scripts/lint/layers.py"
        return
    for number, line in enumerate(Path(source).read_text(encoding="utf-8").splitlines(), 1):
        include = re.match(r'\s*#\s*include\s*["<](.+?)[">]', line)
        target = included_file(source, include[1]) if include else None
        if target and not is_allowed(layer, target):
            yield f"{source}:{number}: {layer} may not include {target}; it may use: {', '.join(MAY_USE[layer])}"


def main() -> int:
    found = [problem for source in sys.argv[1:] for problem in problems(source)]
    print("\n".join(found) or f"{len(sys.argv) - 1} files keep to their layers")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
