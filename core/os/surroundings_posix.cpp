#include "core/os/process.hpp"
#include "core/os/surroundings.hpp"

namespace sprout::os {

std::string user_language() {
  for (const char* name : {"LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"}) {
    const std::string value = environment(name).value_or("");
    if (!value.empty()) return value.substr(0, value.find(':'));
  }
  return {};
}

void show_folder(const std::string& path) { start_detached({.arguments = {"/usr/bin/env", "xdg-open", path}}); }

}  // namespace sprout::os
