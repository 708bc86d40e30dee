#pragma once

#include <map>
#include <string>
#include <vector>

namespace sprout {

// A program that must succeed once on each install before the game starts, such as a runtime's installer.
struct Prerequisite {
  std::vector<std::string> command;
  std::vector<int> ok_codes = {0};

  bool operator==(const Prerequisite&) const = default;
};

// How to start the game on one platform. "{root}" in a command and the environment stands for the game's folder.
struct Launch {
  std::vector<std::string> command;  // the first is a path in the build
  bool mount = false;                // the game does not link libsprout
  std::map<std::string, std::string> env;
  std::vector<Prerequisite> prerequisites;
  std::vector<std::string> login;  // the command of the studio's login program; empty for none

  bool operator==(const Launch&) const = default;
};

// By os::platform(). A platform with no entry has no game to start.
using Launches = std::map<std::string, Launch>;

}  // namespace sprout
