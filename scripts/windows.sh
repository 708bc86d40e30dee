#!/bin/bash
# windows.sh: cross-builds the Windows programs into build/windows/bin, and the 32-bit DLL into build/windows32/bin.
# windows.sh test [PYTEST ARGS]: also runs the unit tests and the end-to-end tests under Wine.
set -euo pipefail
# shellcheck source=scripts/wine.sh
. "$(dirname "$0")/wine.sh"
cd "$ROOT"

# build PRESET TESTS
build() {
  cmake --preset "$1" -DSPROUT_TESTS="$2" --log-level=WARNING >/dev/null
  cmake --build "build/$1" --parallel "$(nproc)"
}

case ${1:-build} in
  build) tests=OFF ;;
  test) tests=ON ;;
  *) die "unknown argument '$1': use ./run windows, or ./run windows test" ;;
esac

need ccache
scripts/windows_libraries.sh
build windows $tests
build windows32 OFF
[ $tests = ON ] || exit 0

use_wine
ctest --test-dir build/windows --output-on-failure --parallel "$(nproc)"
