"""Sprout outside its checkout: the unpacked .deb, the SDK by each of its three ways, the manual and the notices."""

import fcntl
import json
import os
import pty
import re
import select
import shlex
import shutil
import subprocess

import installers
import pytest
from bench import outside
from bench.harness import CACHE, ROOT, Failure, call
from platforms import LINUX, Platform
from programs import SANITISED

BUILD = LINUX.bin.parent
pytestmark = [
    pytest.mark.only("linux"),
    pytest.mark.skipif(SANITISED, reason="a build with a sanitizer is not for installing"),
]
# What a game may count on in a player's Linux.
SYSTEM_LIBRARY = re.compile(r"ld-linux|lib(c|m|gcc_s|stdc\+\+|zstd)\.so")


@pytest.fixture(scope="session")
def deb(tmp_path_factory):
    """Made once for all of pytest's workers, and unpacked into root/ beside it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "deb"
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            quick = ["-D", "CPACK_DEBIAN_COMPRESSION_TYPE=none"]
            call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder, *quick)
            shutil.rmtree(folder / "_CPack_Packages")
            call("dpkg-deb", "--extract", *folder.glob("*.deb"), folder / "root")
    (made,) = folder.glob("*.deb")
    return made


@pytest.fixture(scope="session")
def prefix(deb):
    return deb.parent / "root/usr"


@pytest.fixture
def installed(world, prefix):
    """A world whose studio and player have only the package."""
    world.studio = world.player = Platform("linux", prefix / "bin", LINUX.library)
    return world


def dynamic(file, tag):
    return re.findall(rf"\({tag}\).*\[(.*)\]", call("readelf", "--dynamic", file))


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()]


def publish_and_play(world, build):
    world.ops("publish", build, "--repo", world.repo, "--version=1", "--key", world.key, "--effort=fast")
    world.install()
    return world.sprout("play", world.game).stdout.decode()


def test_a_game_built_with_find_package_plays_from_an_install_and_from_an_installer(installed, prefix):
    world = installed
    outside.configure(world.root / "binaries", outside.ADAPTERS, f"-DCMAKE_PREFIX_PATH={prefix}")
    build = outside.make_build(world.root / "binaries", world.root / "build")
    assert outside.plays(publish_and_play(world, build), outside.ADAPTERS)
    assert json.loads((world.game / ".sprout/state.json").read_text())["daemon"] == str(prefix / "bin/sproutd")

    setup, world.game = world.root / "setup", world.root / "from-installer"
    world.ops("installer", "--repo", world.repo, "--url", world.origin.url, "--out", setup, "--effort=fast")
    assert re.fullmatch(r"sprout-starter [\d.]+\n", installers.run(world, setup, "--version"))
    installers.install(world, setup)
    assert outside.plays(installers.launch(world, "play"), outside.ADAPTERS)
    (notices,) = world.game.glob(".sprout/programs/*/NOTICES.txt")
    assert notices.read_bytes() == (installers.BUILT / "NOTICES.txt").read_bytes()


def test_the_programs_for_windows_are_found_once_they_were_built(installed):
    installed.publish("1", {"a": "a"})
    built = (BUILD / "windows/bin/programs-windows").exists()
    options = ["--repo", installed.repo, "--key", installed.key, "--platform=windows", "--effort=fast"]
    result = installed.ops("programs", *options, ok=built)
    assert b"for windows" in result.stdout if built else "./run windows" in result.stderr


def test_a_game_built_with_pkg_config_plays(installed, prefix):
    modules = ["sprout-world", *(f"sprout-{adapter}" for adapter in outside.ADAPTERS)]
    flags = call("env", f"PKG_CONFIG_PATH={prefix}/lib/pkgconfig", "pkg-config", "--cflags", "--libs", *modules)
    build = installed.root / "build"
    build.mkdir()
    defines = [f"-DWITH_{adapter}" for adapter in outside.ADAPTERS]
    call("cc", outside.PROJECT / "game.c", "-o", build / "game", *defines, *shlex.split(flags), "-Wl,-rpath,$ORIGIN")
    for library in prefix.glob("lib/libsprout*.so.0"):
        shutil.copy(library, build)
    assert outside.plays(publish_and_play(installed, outside.add_content(build)), outside.ADAPTERS)


def test_an_adapter_that_cannot_be_had_is_named(prefix, tmp_path):
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_DISABLE_FIND_PACKAGE_SDL2=ON"]
    with pytest.raises(Failure, match="There is no Sprout::sdl2"):
        outside.configure(tmp_path, ["sdl2"], *options)


def test_fetch_content_builds_only_the_sdk_and_leaves_the_game_alone(world, monkeypatch):
    binaries = world.root / "binaries"
    source = binaries / "_deps/sprout-src"
    # With the release preset's flags, and run where it runs, the compiler is asked for what ccache already holds.
    preset = json.loads((ROOT / "CMakePresets.json").read_text())["configurePresets"][0]["cacheVariables"]
    preset["CMAKE_CXX_COMPILER_LAUNCHER"] = f"env;-C;{source}/build;ccache"
    monkeypatch.setenv("CCACHE_BASEDIR", str(source))
    monkeypatch.delenv("LC_CTYPE", raising=False)  # Python sets it where there is no locale
    url = outside.git_url(world.root / "sprout.git")
    outside.configure(binaries, outside.ADAPTERS, f"-DSPROUT_URL={url}", *(f"-D{key}={preset[key]}" for key in preset))
    (source / "build").mkdir()
    (source / "build/_deps").symlink_to(binaries / "_deps")
    build = outside.make_build(binaries, world.root / "build")

    sought = re.findall(r"^(\w+):", (binaries / "CMakeCache.txt").read_text(), re.M)
    assert [name for name in sought if re.search("curl|torrent|png|jpeg|ssl|sqlite|python|^cpack", name, re.I)] == []
    commands = json.loads((binaries / "compile_commands.json").read_text())
    (game,) = (each for each in commands if each["file"] == str(outside.PROJECT / "game.c"))
    assert [flag for flag in game["command"].split() if re.match("-W(?!error)|-f|-std", flag)] == []
    assert "gc-sections" not in call("ninja", "-C", binaries, "-t", "commands", "-s", "game")
    assert (binaries / "game").is_file()
    shipped = {"game", "libsprout.so.0", "libsprout-world.so.0", "level.txt", "sprout.toml"}
    assert {path.name for path in build.iterdir()} == shipped
    assert outside.plays(publish_and_play(world, build), outside.ADAPTERS)


def test_nothing_installed_leads_to_the_checkout_or_the_cache(prefix):
    for file in files_in(prefix):
        # A library's error messages name its source files.
        content = re.sub(re.escape(bytes(CACHE)) + rb"/[^\0\n]+\.[ch](pp)?\0", b"", file.read_bytes())
        for place in ROOT, CACHE:
            # In text, a checkout in /sprout is also the end of other paths. -I or -L may come before a real one.
            starts = [found.start() for found in re.finditer(re.escape(bytes(place) + b"/"), content)]
            before = [content[max(start - 2, 0) : start] for start in starts]
            assert all(b"\0" not in content and re.fullmatch(rb"(?s)[^-]?[\w}>]", each) for each in before), file
        if content.startswith(b"\x7fELF"):
            assert dynamic(file, "R(?:UN)?PATH") in ([], ["$ORIGIN"]), file
    for library in prefix.glob("lib/libsprout*.so.0"):
        assert {name for name in dynamic(library, "NEEDED") if not SYSTEM_LIBRARY.match(name)} <= {LINUX.library}


def test_the_package_depends_on_what_its_programs_load_and_on_no_headers(deb, prefix):
    depends = {each.split()[0] for each in call("dpkg-deb", "--field", deb, "Depends").split(",")}
    needed = {name for program in prefix.glob("bin/*") for name in dynamic(program, "NEEDED")}
    libraries = call("dpkg-query", "--search", "*-linux-gnu/l*.so.*")
    owners = {name: package for package, name in re.findall(r"^([^:\n]+):.*/(.+)$", libraries, re.M)}
    # The suffix of libspdlog1.10-fmt9 names a build of that package.
    assert {owners[name] for name in needed} | {"ca-certificates"} <= {re.sub("-fmt.*", "", name) for name in depends}
    assert not [name for name in depends if name.endswith("-dev")]


def test_every_program_tells_the_packages_version(deb, prefix):
    version = call("dpkg-deb", "--field", deb, "Version")
    programs = [*prefix.glob("bin/*"), *prefix.glob("lib/sprout/programs-linux/sprout*")]
    assert len(programs) == 8
    assert [call(program, "--version") for program in programs] == [f"{each.name} {version}" for each in programs]


def test_every_library_that_players_get_has_its_notice():
    notices = (installers.BUILT / "NOTICES.txt").read_text()
    titles = " ".join(re.findall(r"^(.+)\n=+$", notices, re.M)).lower()
    programs = [f"bin/{name}" for name in ("sprout", "sproutd", "sprout-starter", "sprout-window", LINUX.library)]
    links = call("ninja", "-C", BUILD, "-t", "commands", "-s", *programs)
    archives = set(re.findall(r"/(lib[\w-]+)\.a\b", links))
    carried = {path.name.split(".")[0] for path in installers.BUILT.glob("lib*")}
    assert {"libfltk", "libfuse3"} <= archives | carried
    assert [name for name in archives | carried if "sprout" not in name and name.lower() not in titles] == []
    for words in ("The Sprout authors", "Independent JPEG Group", "TERMS AND CONDITIONS FOR USE", "Version 2.1, Feb"):
        assert words in notices


@pytest.mark.parametrize("program", ["sprout", "sprout-ops"])
def test_the_man_page_has_every_command_with_its_options_and_example(prefix, program):
    man = ["env", "MANWIDTH=400", "man", "--warnings", "-M", prefix / "share/man", program]
    shown = subprocess.run(man, capture_output=True, text=True)
    assert shown.stderr == ""
    _, *parts = re.split(r"^   ([a-z-]+)$", shown.stdout, flags=re.M)
    sections = dict(zip(parts[::2], parts[1::2]))
    assert list(sections) == re.findall(r"^  ([a-z][a-z-]*) ", call(prefix / "bin" / program, "--help"), re.M)
    for name, section in sections.items():
        text = call(prefix / "bin" / program, name, "--help")
        options = set(re.findall(r"^  (--[\w-]+)", text, re.M)) - {"--json"}
        assert set(re.findall(r"^ {7}(--[\w-]+)", section, re.M)) == options
        assert text.split("Example:")[1].strip() in section


# What is typed before a tab, and what the tab adds.
COMPLETIONS = {
    "sprout-ops pub": "lish",
    "sprout --vers": "ion",
    "sprout-ops publish --follow": "-links",
    "sprout-ops publish --repo s3://bucket/game --effort m": "ax",
    "sprout-ops installer --platform=w": "indows",
    "sprout-ops publish --key stu": "dio.key",
    "sprout config --json folder month": "ly-cap",
    "sprout setup stu": "dio.key",
    "sprout play folder -- --upd": "",
}
SHELLS = {
    "bash": (["bash", "--norc", "-i"], "XDG_DATA_DIRS={0}; . /usr/share/bash-completion/bash_completion"),
    "zsh": (["zsh", "-fi"], "fpath+=({0}/zsh/vendor-completions); autoload compinit; compinit -uD"),
}


@pytest.mark.parametrize("shell", SHELLS)
def test_a_tab_completes_commands_options_choices_and_files(prefix, tmp_path, shell):
    command, setup = SHELLS[shell]
    (tmp_path / "studio.key").touch()
    # Each line is completed, and then given to echo.
    lines = [setup.format(prefix / "share"), *(f"{typed}\t\x01echo >>lines " for typed in COMPLETIONS), "exit"]
    ours, theirs = pty.openpty()
    environment = {"PATH": f"{prefix}/bin:{os.defpath}", "HOME": str(tmp_path), "TERM": "xterm", "PS1": "ready> "}
    terminal = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(["setsid", "--ctty", *command], cwd=tmp_path, env=environment, **terminal) as process:
        shown = b""
        for number, line in enumerate(lines, 1):
            # Both shells ask for bracketed paste as they begin to read a line.
            while shown.count(b"\x1b[?2004h") < number:
                if not select.select([ours], [], [], 60)[0]:
                    process.kill()
                    pytest.fail(f"no prompt after {shown}")
                shown += os.read(ours, 10_000)
            os.write(ours, f"{line}\n".encode())
    os.close(ours)
    os.close(theirs)
    assert (tmp_path / "lines").read_text().splitlines() == [typed + added for typed, added in COMPLETIONS.items()]
