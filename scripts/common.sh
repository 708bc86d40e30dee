# shellcheck shell=bash
# Sourced by every script: where things live, and how Debian packages are obtained.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CACHE=${SPROUT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/sprout}
export CCACHE_DIR=${CCACHE_DIR:-$CACHE/ccache} CCACHE_BASEDIR=$ROOT CCACHE_NOHASHDIR=1

die() {
  echo "error: $*" >&2
  exit 1
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# need PACKAGE...: installs those that are missing.
need() {
  local package missing=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing ${missing[*]}" >&2
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get -o DPkg::Lock::Timeout=600 install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# apt_sources LABEL SUITE: the sources.list lines for a suite on the system's mirror of that label.
apt_sources() {
  local mirror
  # shellcheck disable=SC2016 # apt expands the field itself
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Label: $1" | sort -u | sed -n 1p)
  [ -n "$mirror" ] || die "apt has no $1 mirror"
  printf '%s %s %s main\n' deb "$mirror" "$2" deb-src "$mirror" "$2"
}

# private_apt SUITE ARGS...: apt-get on one Debian suite, from the system's mirror, leaving the system's state alone.
# A security suite comes with the one that it updates, which is all that a system with no security mirror gets.
private_apt() {
  local suite=$1 state=$CACHE/apt/$1
  shift
  local options=(-qq -o "Dir::State=$state" -o "Dir::State::status=/dev/null" -o "Dir::Cache=$state/cache"
    -o "Dir::Etc::sourcelist=$state/sources.list" -o "Dir::Etc::sourceparts=/dev/null"
    -o "APT::Sandbox::User=$(id -un)")
  if [ -z "$(find "$state/updated" -mtime -7 2>/dev/null)" ]; then
    [ -n "$(apt-get indextargets)" ] || as_root apt-get update -qq >&2
    mkdir -p "$state/lists/partial" "$state/cache/archives/partial"
    apt_sources Debian "${suite%-security}" >"$state/sources.list"
    if [[ $suite == *-security && -n $(apt-get indextargets 'Label: Debian-Security') ]]; then
      apt_sources Debian-Security "$suite" >>"$state/sources.list"
    fi
    apt-get "${options[@]}" update >&2
    touch "$state/updated"
  fi
  apt-get "${options[@]}" "$@"
}
