#pragma once

#include "core/os/system_windows.hpp"

// After windows.h, which it needs.
#include <shlobj.h>

namespace sprout::os {

inline std::string known_folder(const KNOWNFOLDERID& id) {
  wchar_t* path = nullptr;
  const HRESULT result = ::SHGetKnownFolderPath(id, KF_FLAG_CREATE, nullptr, &path);
  const std::unique_ptr<wchar_t, decltype(&::CoTaskMemFree)> owned(path, &::CoTaskMemFree);
  if (FAILED(result)) fail_system("find", "a folder of this user's", static_cast<DWORD>(result));
  return portable_path(path);
}

}  // namespace sprout::os
