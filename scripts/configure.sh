# shellcheck shell=bash
# Source this and call configure, to get a Linux build folder with all that it needs.

# shellcheck source=scripts/small_libraries.sh
. "$(dirname "${BASH_SOURCE[0]}")/small_libraries.sh"

# copyright_files PLATFORM: fetches those that the notices are made from, where their packages are not installed.
copyright_files() {
  need python3
  python3 -B "$ROOT/packaging/notices.py" "$1" "$CACHE" --missing |
    xargs -r -L 1 "$ROOT/scripts/fetch_package.sh" >/dev/null
}

# configure [asan|tsan|fuzz]: enters the checkout, and sets BUILD to the build folder.
configure() {
  local preset=${1:-release}
  case $preset in
    release) BUILD=$ROOT/build ;;
    asan | tsan | fuzz) BUILD=$ROOT/build/$preset ;;
    *) die "unknown argument '$preset': use asan, tsan or nothing" ;;
  esac
  need g++ cmake ninja-build ccache pkg-config libboost-dev libcli11-dev libcpp-httplib-dev libcurl4-openssl-dev \
    libfmt-dev libfuse3-dev libjpeg-dev liblzma-dev libpng-dev libspdlog-dev libsqlite3-dev libssl-dev libtomlplusplus-dev \
    libutf8proc-dev libxxhash-dev libzstd-dev nlohmann-json3-dev zlib1g-dev libbrotli-dev \
    libcsv-dev libflac-dev liblz4-dev libmeshoptimizer-dev libsamplerate0-dev libvorbis-dev \
    libphysfs-dev libsdl2-dev libstb-dev libbenchmark-dev libgmock-dev libgtest-dev librapidcheck-dev
  linux_libraries
  "$ROOT/scripts/lean_curl.sh"
  copyright_files linux
  cd "$ROOT" || exit
  cmake --preset "$preset" >/dev/null
}

# compile TARGET...
compile() {
  ninja -C "$BUILD" -j "$(nproc)" "$@"
}

# end_to_end REPORTS PYTEST_ARGUMENT...: they mostly wait, so each core takes two.
end_to_end() {
  /usr/bin/python3 -m pytest tests/e2e -q -rfEs --junitxml="$1/e2e.xml" --numprocesses $((2 * $(nproc))) "${@:2}"
}
