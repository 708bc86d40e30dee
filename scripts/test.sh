#!/bin/bash
# test.sh [asan|tsan]: runs the unit tests, and then the end-to-end tests on the real programs.
set -euo pipefail
# shellcheck source=scripts/configure.sh
. "$(dirname "$0")/configure.sh"

configure "$@"
need assimp-utils godot3-server imagemagick mono-mcs sox
need chromium curl desktop-file-utils libglib2.0-bin fuse3 libfaketime nginx-light openssl python3-pytest{,-xdist} strace
need fonts-dejavu-core fonts-wqy-microhei iproute2 libowfat0 xdotool xvfb
need bash-completion dpkg-dev file git man-db zsh
scripts/fetch_package.sh bookworm opentracker >/dev/null # unpacked, as installing it would start a public tracker
if ! SPROUT_S3_SERVER=$(scripts/s3_server.sh); then
  [ -z "${SPROUT_SKIP_NOTHING:-}" ] || exit 1
  echo "The tests that need one will be skipped." >&2
fi
export SPROUT_S3_SERVER
compile all reader actor doc_samples

reports=$BUILD/reports
rm -rf "$reports"
mkdir -p "$reports"
# A sanitizer reports into files, as nobody reads what a detached sproutd prints.
log=log_path=$reports/sanitizer
export ASAN_OPTIONS=$log UBSAN_OPTIONS=$log TSAN_OPTIONS="$log suppressions=$ROOT/tests/tsan.supp"
export LSAN_OPTIONS="suppressions=$ROOT/tests/lsan.supp print_suppressions=0"
status=0
GTEST_OUTPUT=xml:$reports/ ctest --test-dir "$BUILD" --output-on-failure --no-tests=error --parallel "$(nproc)" || status=1
SPROUT_BIN=$BUILD/bin end_to_end "$reports" || status=1
! cat "$reports"/sanitizer.* 2>/dev/null || status=1

echo
/usr/bin/python3 scripts/count_tests.py "$reports"/*.xml
[ $status = 0 ] || die "some tests failed or did not finish; see above"
