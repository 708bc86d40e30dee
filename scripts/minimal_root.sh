#!/bin/bash
# Prints the folder of a minimal Debian root (debootstrap's minbase), which is made once, from the system's mirror.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

OUT=$CACHE/minimal-root

mkdir -p "$CACHE"
exec 9>"$OUT.lock"
flock 9
if [ ! -e "$OUT/ready" ]; then
  need debootstrap
  echo "Making a minimal Debian root" >&2
  read -r _ mirror _ < <(apt_sources Debian bookworm)
  as_root rm -rf --one-file-system "$OUT"
  as_root debootstrap --variant=minbase bookworm "$OUT" "$mirror" >"$OUT.log" 2>&1 || die "debootstrap failed; see $OUT.log"
  as_root touch "$OUT/ready"
fi
echo "$OUT"
