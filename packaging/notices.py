"""Writes Sprout's licence and its libraries' notices, from the copyright files of their Debian packages."""

import argparse
import re
import sys
from pathlib import Path

from libraries import LIBRARIES, Library

LICENCE = Path(__file__).resolve().parents[1] / "LICENSE"
COMMON_LICENCES = Path("/usr/share/common-licenses")

Paragraph = dict[str, list[str]]


def copyright_file(library: Library, cache: Path) -> Path | None:
    """The installed package's, or that of the one which scripts/fetch_package.sh unpacked."""
    roots = Path("/"), cache / "packages" / library.suite / library.package
    files = (root / "usr/share/doc" / library.package / "copyright" for root in roots)
    return next((file for file in files if file.is_file()), None)


def paragraphs(text: str) -> list[Paragraph]:
    """Debian's machine-readable format: each field's lines."""
    found = []
    for block in re.split(r"\n\s*\n", text):
        fields = re.findall(r"^([\w-]+):(.*(?:\n[ \t].*)*)", block, re.MULTILINE)
        found.append({name.lower(): [line.strip() for line in value.split("\n")] for name, value in fields})
    return found


def licence_names(paragraph: Paragraph) -> set[str]:
    return set(re.split(r" (?:or|and) ", paragraph.get("license", [""])[0].lower()))


def terms(library: Library, file: Path) -> list[str]:
    """Who holds the copyright, and the text of each licence."""
    wanted = {name.lower() for name in library.licences}
    kept = [each for each in paragraphs(file.read_text(encoding="utf-8")) if licence_names(each) & wanted]
    with_text = [each for each in kept if each["license"][1:]]
    if lacking := wanted.difference(*map(licence_names, with_text)):
        sys.exit(f"{file} has no text for {', '.join(lacking)}; read it, and mend packaging/libraries.py")
    holders = [line for each in kept if each.get("files") != ["debian/*"] for line in each.get("copyright", []) if line]
    texts = ["\n".join("" if line == "." else line for line in each["license"][1:]) for each in with_text]
    return ["\n  ".join(["Copyright:", *dict.fromkeys(line for line in holders if line != ".")]), *dict.fromkeys(texts)]


def section(title: str, parts: list[str]) -> str:
    return "\n\n".join([f"{title}\n{'=' * len(title)}", *(part.strip("\n") for part in parts if part)])


def notices(libraries: list[Library], cache: Path) -> str:
    sections = [section("Sprout", [LICENCE.read_text(encoding="utf-8"), "It includes the libraries below."])]
    for library in libraries:
        file = copyright_file(library, cache)
        if not file:
            sys.exit(f"there is no copyright file of {library.package}; './run build' and './run windows' fetch it")
        sections.append(section(f"{library.name} ({library.package})", [library.statement, *terms(library, file)]))
    for name in sorted({library.common_licence for library in libraries} - {""}):
        sections.append(section(name, [(COMMON_LICENCES / name).read_text(encoding="utf-8").replace("\f", "")]))
    return "\n\n\n".join(sections) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("platform", choices=["linux", "windows"])
    parser.add_argument("cache", type=Path)
    parser.add_argument("--players", type=Path, metavar="FILE", help="write those of the programs for players")
    parser.add_argument("--all", type=Path, metavar="FILE", help="write those of sprout-ops too")
    parser.add_argument("--missing", action="store_true", help="print the suite and name of each package to fetch")
    arguments = parser.parse_args()
    libraries = [library for library in LIBRARIES if arguments.platform in library.platforms]
    for library in libraries:
        if arguments.missing and not copyright_file(library, arguments.cache):
            print(library.suite, library.package)
    for_players = [library for library in libraries if library.for_players]
    for file, chosen in (arguments.players, for_players), (arguments.all, libraries):
        if file:
            file.write_text(notices(chosen, arguments.cache), encoding="utf-8")


if __name__ == "__main__":
    main()
