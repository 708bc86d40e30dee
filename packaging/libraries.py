"""The libraries whose code Sprout ships: linked statically, made of headers, or carried beside the programs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Library:
    name: str
    package: str  # the Debian package that has its copyright file
    licences: tuple[str, ...]  # as that file names them; its others are for tools and tests that Sprout leaves out
    platforms: tuple[str, ...] = ("linux", "windows")
    for_players: bool = True  # or else only in sprout-ops
    statement: str = ""  # what the licence has us say
    common_licence: str = ""  # a full text that must come along, from /usr/share/common-licenses
    suite: str = "bookworm-security"


WINDOWS = ("windows",)

# Boost and GCC's runtime libraries ask for no notice in compiled programs.
LIBRARIES = [
    Library("CLI11", "libcli11-dev", ("BSD-3-clause",)),
    Library("cpp-httplib", "libcpp-httplib0.11", ("Expat",), WINDOWS, for_players=False),
    Library("curl", "libcurl4", ("curl", "ISC")),
    Library("FLAC", "libflac12", ("BSD-3-clause",)),
    Library(
        "FLTK",
        "libfltk1.4",
        ("LGPL-2+ with static linking exception", "MIT-xutf8"),
        statement="sprout-window is based in part on the work of the FLTK project (https://www.fltk.org).",
        suite="trixie",
    ),
    Library("fmt", "libfmt9", ("Expat with embedded exception",)),
    Library("JSON for Modern C++", "nlohmann-json3-dev", ("Expat",)),
    Library(
        "libcsv",
        "libcsv3",
        ("LGPL-2.1+",),
        WINDOWS,
        for_players=False,
        statement="sprout-ops.exe holds libcsv, unchanged from Debian 12's source package libcsv. To link it with\n"
        "another version, build Sprout from its source.",
        common_licence="LGPL-2.1",
    ),
    Library(
        "libfuse",
        "libfuse3-3",
        ("LGPL-2.1",),
        ("linux",),
        statement="libfuse3.so.3 is built from Debian 12's source package fuse3, unchanged. You may replace the file.",
        common_licence="LGPL-2.1",
    ),
    Library(
        "libjpeg-turbo",
        "libjpeg62-turbo",
        ("BSD-BY-LC-NE", "Zlib"),
        statement="This software is based in part on the work of the Independent JPEG Group.",
    ),
    Library("liblzma", "liblzma5", ("PD",), WINDOWS),
    Library("libpng", "libpng16-16", ("libpng",), WINDOWS),
    Library("libsamplerate", "libsamplerate0", ("BSD-2-clause",), WINDOWS, for_players=False),
    Library("libtorrent", "libtorrent-rasterbar2.0", ("BSD-3-clause", "Zlib")),
    Library("LZ4", "liblz4-1", ("BSD-2-clause",)),
    Library("meshoptimizer", "libmeshoptimizer2d", ("Expat",), WINDOWS, for_players=False),
    Library(
        "MinGW-w64's runtime and winpthreads",
        "mingw-w64-common",
        ("ZPL-2.1", "Lucent", "David-Gay", "Permissive-Sun", "Keith-Marshall", "expat", "BSD-3-clause-Lockless"),
        WINDOWS,
    ),
    Library("nghttp2", "libnghttp2-14", ("Expat",)),
    Library("Ogg", "libogg0", ("BSD-3-clause",)),
    Library("OpenSSL's libssl and libcrypto", "libssl3", ("Apache-2.0",), common_licence="Apache-2.0"),
    Library("spdlog", "libspdlog1.10", ("Expat",)),
    Library("SQLite", "libsqlite3-0", ("public-domain",)),
    Library("toml++", "libtomlplusplus3", ("Expat",)),
    Library("utf8proc", "libutf8proc2", ("Expat", "Unicode")),
    Library("Vorbis", "libvorbis0a", ("BSD-3-Clause",), WINDOWS, for_players=False),
    Library("xxHash", "libxxhash0", ("BSD-2-clause",)),
    Library("zlib", "zlib1g", ("Zlib",), WINDOWS),
    Library("Zstandard", "libzstd1", ("BSD-3-clause", "Expat"), WINDOWS),
]
