#pragma once

#include <string>

#include "core/os/file.hpp"
#include "core/os/process.hpp"

namespace sprout::os {

// Where this user's temporary files go, as an absolute path.
inline std::string temporary_folder() {
  const std::string named = environment(platform() == "windows" ? "TEMP" : "TMPDIR").value_or("");
  return absolute(named.empty() ? "/tmp" : named);
}

}  // namespace sprout::os
