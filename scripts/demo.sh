#!/bin/bash
# Makes the reference game's world, publishes it, and installs and plays it over a slow link on this machine.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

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

# serve OPTION...: sets $server and $url, in place of any earlier server.
serve() {
  [ -z "$server" ] || { kill "$server" && wait "$server"; } || true
  echo "\$ sprout-ops serve repo $*"
  exec 3< <(exec sprout-ops serve repo "$@")
  server=$!
  read -r url <&3
}

step "The studio makes its game"
mkdir game
cp "$bin"/{meadow,libsprout.so.0,libsprout-world.so.0} game
show make-meadow game
echo "$(find game -type f | wc -l) files, $(du -s --apparent-size -BMB game | cut -f1)"

step "It publishes the game"
show sprout-ops keygen studio.key
show sprout-ops publish game --repo repo --version 1.0 --key studio.key
serve --port 0

step "A player installs only the boot set"
show sprout install "$url" player --trust studio.key.pub

step "They play at once, on a slow line"
port=${url##*:}
serve --port "${port%/}" --rate 50KB/s --latency 80ms
if [ -n "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ]; then
  show sprout play player
else
  pictures=$ROOT/build/demo
  mkdir -p "$pictures"
  show sprout play player -- --headless --seconds 41 --screenshots "$pictures"
  echo "There is no display, so the game rode by itself. Its screenshots are in $pictures"
fi

step "The rest keeps arriving while they play"
show sprout status player
