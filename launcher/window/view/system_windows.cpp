
#include "core/os/system_windows.hpp"
#include "launcher/window/view/system.hpp"

namespace sprout::launcher::window {
namespace {

bool is_installed(std::string_view family) {
  LOGFONTW wanted{.lfCharSet = DEFAULT_CHARSET};
  os::widen(family).copy(wanted.lfFaceName, LF_FACESIZE - 1);
  const auto found = [](const LOGFONTW*, const TEXTMETRICW*, DWORD, LPARAM) { return 0; };
  HDC screen = ::GetDC(nullptr);
  const bool any = ::EnumFontFamiliesExW(screen, &wanted, found, 0, 0) == 0;
  ::ReleaseDC(nullptr, screen);
  return any;
}

// WenQuanYi is for Wine, which has none of Microsoft's.
std::string first_installed(const std::string& language) {
  const bool chinese = language.starts_with("zh");
  const char* own = language == "zh-Hant" ? "Microsoft JhengHei UI" : "Microsoft YaHei UI";
  for (const char* family : {chinese ? own : "Segoe UI", "WenQuanYi Micro Hei"}) {
    if (is_installed(family)) return family;
  }
  return "Tahoma";
}

}  // namespace

bool has_display() { return true; }

// Windows takes the characters that a font lacks from others.
std::string font_family(const std::string& language, std::string_view /*text*/) {
  static const std::string family = first_installed(language);
  return family;
}

}  // namespace sprout::launcher::window
