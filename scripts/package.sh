#!/bin/bash
# package.sh [linux]: leaves a .deb and a Windows zip in build/packages. Each can make installers for both platforms.
# With "linux" nothing is built for Windows, and there is no zip.
set -euo pipefail
# shellcheck source=scripts/configure.sh
. "$(dirname "$0")/configure.sh"
cd "$ROOT"

# pack BUILD_FOLDER CPACK_OPTION...
pack() {
  cpack --config "$1/CPackConfig.cmake" -B build/packages "${@:2}" >/dev/null
  rm -r build/packages/_CPack_Packages
}

[ "${1:-linux}" = linux ] || die "unknown argument '$1': use linux or nothing"
need dpkg-dev file
bash scripts/build.sh
rm -rf build/packages
if [ $# = 0 ]; then
  bash scripts/windows.sh
  BUILD=$ROOT/build/windows32 compile vfs/all
  # The 32-bit SDK is a prefix of its own, in x86/.
  projects="$ROOT/build/windows;Sprout;ALL;/;$ROOT/build/windows32;Sprout;ALL;/x86"
  pack build/windows -D "CPACK_INSTALL_CMAKE_PROJECTS=$projects"
fi
pack build
ls build/packages/*
