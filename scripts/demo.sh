#!/bin/bash
# Makes a sample game, publishes it, and installs and plays it over a slow link on this machine.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

need python3
"$ROOT/scripts/build.sh"
bin=$ROOT/build/bin
PATH=$bin:$PATH
work=$(mktemp -d)
server=
cd "$work"

clean_up() {
  sprout stop "$work/player" >/dev/null 2>&1 || true
  [ -z "$server" ] || kill "$server"
  rm -rf "$work"
}
trap clean_up EXIT

step() {
  printf '\n== %s\n' "$*"
}

show() {
  echo "\$ $*"
  "$@"
}

step "The studio makes its game"
/usr/bin/python3 "$ROOT/examples/sample_game/make_data.py" game
cp -P "$bin/sample-game" "$bin"/libsprout.so* "$ROOT/examples/sample_game/sprout.toml" game
echo "$(find game -type f | wc -l) files, $(du -s --apparent-size -BMB game | cut -f1)"

step "It plays the first level, to record what a new player needs"
show sprout play game --record first-level.trace -- 1

step "It publishes the game"
show sprout-ops keygen studio.key
show sprout-ops publish game --repo repo --version 1.0 --key studio.key --trace first-level.trace

step "It serves the repo over a slow link"
serve=(sprout-ops serve repo --port 0 --rate 500KB/s --latency 80ms)
echo "\$ ${serve[*]}"
exec 3< <(exec "${serve[@]}")
server=$!
read -r url <&3

step "A player installs only the boot set"
show sprout install "$url" player --trust studio.key.pub

step "They play at once, and go on to levels that no trace covers"
show sprout play player -- 1 7 12

step "The rest would keep arriving while they play"
show sprout status player
