#pragma once

#include <thread>

#include "core/os/file.hpp"
#include "core/os/process.hpp"
#include "core/path.hpp"

namespace sprout::test {

inline std::string child_path() { return join(parent_of(os::own_path()), os::program_name("os_child")); }

inline os::Command child(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), child_path());
  return {.arguments = std::move(arguments)};
}

// Whether another process makes this path within half a minute.
inline bool appears(const std::string& path) {
  for (int i = 0; i < 3000 && !os::info(path); ++i) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return os::info(path).has_value();
}

}  // namespace sprout::test
