#!/usr/bin/env bash
# fetch_package.sh SUITE NAME[=VERSION]: unpacks a Debian package into the cache and prints its folder.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

folder=$CACHE/packages/$1/${2%%=*}
if [ ! -d "$folder" ]; then
  echo "Fetching $2 from $1" >&2
  mkdir -p "$(dirname "$folder")"
  work=$(mktemp -d "$folder.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  (cd "$work" && private_apt "$1" download "$2" >&2)
  dpkg-deb -x "$work"/*.deb "$work/files"
  mv -T "$work/files" "$folder"
fi
echo "$folder"
