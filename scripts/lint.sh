#!/bin/bash
# lint.sh [FILE...]: runs every check, even after one has failed. Given C++ files, clang-tidy looks only at those.
set -euo pipefail
# shellcheck source=scripts/configure.sh
. "$(dirname "$0")/configure.sh"

configure release
need clang-format clang-tidy mypy python3-pytest shellcheck

# files FIND_TEST...
files() {
  find . \( -path ./build -o -path ./.git \) -prune -o -type f \( "$@" \) -printf '%P\n' | sort
}
mapfile -t sources < <(files -name '*.[ch]pp' -o -name '*.[ch]')
mapfile -t scripts < <(files -name '*.sh' -o -name run)
mapfile -t python < <(files -name '*.py' -not -path './tests/e2e/*')

failed=()
# check NAME COMMAND...
check() {
  echo "== $1"
  "${@:2}" || failed+=("$1")
}
check clang-format clang-format --dry-run --Werror "${sources[@]}"
check layers /usr/bin/python3 scripts/lint/layers.py "${sources[@]}"
check shellcheck shellcheck --external-sources "${scripts[@]}"
check mypy /usr/bin/python3 -m mypy --strict --cache-dir "$CACHE/mypy" "${python[@]}"
[ $# -gt 0 ] || set -- "${sources[@]}"
check clang-tidy /usr/bin/python3 scripts/lint/tidy.py "$CACHE/tidy" "$@"

[ ${#failed[@]} = 0 ] || die "these checks failed: ${failed[*]}"
echo "All checks passed"
