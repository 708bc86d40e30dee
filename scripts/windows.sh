#!/bin/bash
# windows.sh: cross-builds the Windows programs into build/windows/bin, and the 32-bit DLL into build/windows32/bin.
# windows.sh test [PYTEST_ARGUMENT...]: also runs the unit tests and the portable end-to-end tests under Wine.
set -euo pipefail
# shellcheck source=scripts/configure.sh
. "$(dirname "$0")/configure.sh"
# shellcheck source=scripts/wine.sh
. "$(dirname "$0")/wine.sh"
cd "$ROOT"

# cross PRESET TARGET...
cross() {
  cmake --preset "$1" >/dev/null
  BUILD=$ROOT/build/$1 compile "${@:2}"
}

run_tests() {
  local reports=$ROOT/build/windows/reports status=0
  cross windows all reader actor doc_samples
  cross windows32 reader actor
  # The studio in the end-to-end tests is on Linux.
  configure release
  need icoutils nginx-light openssl osslsigncode xz-utils python3-pytest{,-xdist}
  compile {vfs,launcher,server_tools,examples}/all
  use_wine
  rm -rf "$reports"
  mkdir -p "$reports"
  GTEST_OUTPUT=xml:Z:$reports/ ctest --test-dir build/windows --output-on-failure --no-tests=error \
    --parallel "$(nproc)" || status=1
  SPROUT_PLATFORM=windows end_to_end "$reports" -m portable "$@" || status=1
  echo
  /usr/bin/python3 scripts/count_tests.py "$reports"/*.xml
  [ $status = 0 ] || die "some tests failed or did not finish; see above"
}

[ "${1:-test}" = test ] || die "unknown argument '$1': use test or nothing"
need ccache
scripts/windows_libraries.sh
copyright_files windows
cross windows {vfs,downloader,launcher,server_tools,packaging,examples}/all
cross windows32 sprout
echo "The programs are in build/windows/bin, and the 32-bit DLL is in build/windows32/bin"
[ $# = 0 ] || run_tests "${@:2}"
