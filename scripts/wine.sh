# shellcheck shell=bash
# Source this and call use_wine; then `wine program.exe` runs both 64-bit and 32-bit programs.

# shellcheck source=scripts/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

use_wine() {
  # Without the overrides Wine offers to download Mono and Gecko. Without UTF-8 it mangles file names.
  export WINEPREFIX=$CACHE/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' LC_ALL=C.UTF-8
  [ ! -e "$WINEPREFIX/ready" ] || [ ! -x /usr/lib/wine/wine ] || return 0
  mkdir -p "$CACHE"
  (
    flock 9
    [[ $(dpkg --print-foreign-architectures) = *i386* ]] || as_root dpkg --add-architecture i386
    need wine wine64 wine32:i386 || die "cannot install Wine"
    [ ! -e "$WINEPREFIX/ready" ] || exit 0
    echo "Creating the Wine prefix" >&2
    # A prefix left half made, or made without wine32, cannot run 32-bit programs.
    rm -rf "$WINEPREFIX"
    # Wine's server outlives the command, so it must not inherit the lock. It saves the registry as it ends.
    { wineboot --init && wineserver --wait; } >&2 9>&- || die "cannot create the Wine prefix"
    touch "$WINEPREFIX/ready"
  ) 9>"$CACHE/wine.lock"
}
