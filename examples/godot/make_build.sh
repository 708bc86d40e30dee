#!/bin/bash
# make_build.sh OUT: makes the sample's build folder, ready for 'sprout play OUT' or 'sprout-ops publish OUT'.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
bin=${SPROUT_BIN:-$here/../../build/bin}
mkdir -p "${1:?name the folder to make}/packs"
out=$(cd "$1" && pwd)

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cp -r "$here"/{forest,pack.gd} "$scratch"
forest=$scratch/forest

# pack FOLDER RES_FOLDER OUT. Godot leaves logs where it runs.
pack() {
  (cd "$scratch" && "${GODOT:-godot3-server}" -s pack.gd "$@")
}

head -c 500000 /dev/urandom >"$forest/terrain.bin"
echo "The terrain is $(sha256sum <"$forest/terrain.bin")"
pack "$here/boot" res:// "$out/boot.pck"
pack "$forest" res://forest/ "$out/packs/forest.pck"
cp "$here"/{sprout.toml,start.sh} "$bin"/{fetch-path,libsprout.so.0} "$out"
