#pragma once

#include <map>
#include <string>
#include <vector>

namespace sprout {

// How to start the game on one platform. "{root}" in the command and the environment stands for the game's folder.
struct Launch {
  std::vector<std::string> command;  // the first is a path in the build
  bool mount = false;                // the game does not link libsprout
  std::map<std::string, std::string> env;

  bool operator==(const Launch&) const = default;
};

// By os::platform(). A platform with no entry has no game to start.
using Launches = std::map<std::string, Launch>;

}  // namespace sprout
