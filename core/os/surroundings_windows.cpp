#include <array>

#include "core/os/surroundings.hpp"
#include "core/os/system_windows.hpp"

// After windows.h, which it needs.
#include <shellapi.h>

namespace sprout::os {

std::string user_language() {
  std::array<wchar_t, LOCALE_NAME_MAX_LENGTH> name{};
  ::LCIDToLocaleName(::GetUserDefaultUILanguage(), name.data(), static_cast<int>(name.size()), 0);
  return narrow(name.data());
}

void show_folder(const std::string& path) {
  ::ShellExecuteW(nullptr, L"explore", without_prefix(native_path(path)).c_str(), nullptr, nullptr, SW_SHOWNORMAL);
}

}  // namespace sprout::os
