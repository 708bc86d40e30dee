#!/bin/bash
# Builds, from Debian's source, the libcurl that Linux installers carry: HTTP/1.1 and HTTP/2 over OpenSSL, and no more.
# The system's own needs some twenty other libraries, which would take half of a 30 MB installer.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

OUT=$CACHE/carried
OPTIONS=(
  -DCMAKE_BUILD_TYPE=MinSizeRel "-DCMAKE_C_FLAGS=-ffile-prefix-map=$OUT/work/="
  # As sprout_look_beside in cmake/Targets.cmake.
  "-DCMAKE_INSTALL_RPATH=\$ORIGIN" -DCMAKE_BUILD_WITH_INSTALL_RPATH=ON
  -D{HTTP_ONLY,CURL_USE_OPENSSL,USE_NGHTTP2,ENABLE_THREADED_RESOLVER,CURL_DISABLE_OPENSSL_AUTO_LOAD_CONFIG}"=ON"
  -DCURL_CA_BUNDLE=/etc/ssl/certs/ca-certificates.crt -DCURL_CA_PATH=/etc/ssl/certs
  -D{BUILD_CURL_EXE,BUILD_TESTING,ENABLE_MANUAL,PICKY_COMPILER,USE_LIBIDN2,CURL_USE_LIBPSL,CURL_USE_LIBSSH2}"=OFF"
)

mkdir -p "$OUT"
exec 9>"$OUT/lock"
flock 9
# The system's version is part of the stamp, so that a security update rebuilds it.
stamp="$(dpkg-query -W -f='${Version}' libcurl4) ${OPTIONS[*]}"
[ "$stamp" != "$(cat "$OUT/stamp" 2>/dev/null)" ] || exit 0

need gcc cmake ninja-build dpkg-dev libnghttp2-dev libssl-dev zlib1g-dev
echo "Building a lean libcurl for installers" >&2
rm -rf "$OUT/work"
mkdir "$OUT/work"
cd "$OUT/work"
{
  private_apt bookworm-security source curl &&
    # The programs are linked against Debian's, which gives its symbols this version.
    echo 'CURL_OPENSSL_4 { global: curl_*; local: *; };' >symbols.map &&
    cmake -G Ninja -S ./curl-*/ -B build "${OPTIONS[@]}" \
      -DCMAKE_SHARED_LINKER_FLAGS="-Wl,--version-script=$PWD/symbols.map -Wl,--as-needed" &&
    cmake --build build --parallel "$(nproc)"
} >"$OUT/log" 2>&1 || die "libcurl did not build; see $OUT/log"
cp -L --remove-destination build/lib/libcurl.so "$OUT/libcurl.so.4"
rm -rf "$OUT/work"
echo "$stamp" >"$OUT/stamp"
