# shellcheck shell=bash
# Source this to build FLTK, the launcher window's toolkit. Only 1.4 scales for high-DPI screens, and Debian 12 has
# 1.3, so both platforms build Debian 13's source: static, small, and with no GPU.

# shellcheck source=scripts/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

FLTK_SUITE=trixie
FLTK_OPTIONS=(-DCMAKE_BUILD_TYPE=Release
  '-DCMAKE_'{C,CXX}'_FLAGS_RELEASE=-Os -DNDEBUG -ffunction-sections -fdata-sections'
  -DFLTK_BUILD_{TEST,FLUID,FLTK_OPTIONS,FORMS,GL}'=OFF' -DFLTK_OPTION_{PRINT_SUPPORT,SVG}'=OFF')

# install_fltk BUILD_FOLDER PREFIX: from the source folder, once it is configured.
install_fltk() {
  cmake --build "$1" --parallel "$(nproc)" --target fltk
  mkdir -p "$2"/{include,lib}
  cp -rL FL "$1/FL" "$2/include"
  cp "$1/lib/libfltk.a" "$2/lib"
}

# linux_fltk: builds it into $CACHE/linux, where cmake/modules/FindFLTK14.cmake looks, unless it is there.
linux_fltk() (
  set -e
  out=$CACHE/linux
  options=("${FLTK_OPTIONS[@]}" -DCMAKE_POSITION_INDEPENDENT_CODE=ON
    -DFLTK_{BACKEND_WAYLAND,USE_XCURSOR,USE_XFIXES}'=OFF')
  need dpkg-dev libfontconfig-dev libx11-dev libxft-dev libxinerama-dev libxrender-dev
  mkdir -p "$out"
  exec 9>"$out/lock"
  flock 9
  [ "${options[*]}" != "$(cat "$out/stamp" 2>/dev/null)" ] || exit 0
  echo "Building FLTK" >&2
  rm -rf "$out"/{work,stamp}
  mkdir "$out/work"
  cd "$out/work"
  private_apt "$FLTK_SUITE" source fltk1.4 >"$out/log"
  cd ./*/
  cmake -G Ninja -B native "${options[@]}" >>"$out/log"
  install_fltk native "$out" >>"$out/log"
  cd /
  rm -rf "$out/work"
  echo "${options[*]}" >"$out/stamp"
)
