#pragma once

#include "core/error.hpp"
#include "core/os/process.hpp"
#include "core/path.hpp"

namespace sprout::os {

inline std::string own_home() {
  std::string home = environment("HOME").value_or("");
  if (!home.starts_with('/')) fail(Fault::invalid, "HOME does not name a folder; set it to your home folder");
  return home;
}

// The specification says to ignore a path that is not absolute.
inline std::string xdg_folder(const std::string& variable, std::string_view below_home) {
  std::string folder = environment(variable).value_or("");
  return folder.starts_with('/') ? folder : join(own_home(), below_home);
}

}  // namespace sprout::os
