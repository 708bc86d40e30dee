#pragma once

#include <string>

namespace sprout::os {

// The arguments for openat and its kin. They hold until the thread's next call.
struct PathAt {
  int folder;
  const char* rest;
};
PathAt shortest_way_to(const std::string& path);

}  // namespace sprout::os
