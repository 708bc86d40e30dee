#!/bin/bash
# build.sh [asan|tsan]: builds the programs, the library and the examples, but not the tests.
set -euo pipefail
# shellcheck source=scripts/configure.sh
. "$(dirname "$0")/configure.sh"

configure "$@"
compile {vfs,downloader,launcher,server_tools,packaging,examples}/all
echo "The programs are in ${BUILD#"$ROOT"/}/bin"
