#pragma once

#include "core/os/process.hpp"
#include "launcher/session.hpp"

namespace sprout::launcher {

struct PlayRequest {
  bool update = false;  // first, even if it is not required
  std::string server;   // its id; empty to ask
  std::string trace;    // the absolute path of one to record
  std::string config;   // of an unpublished build, if it lies elsewhere
  std::vector<std::string> game_arguments;
  bool background = true;  // false for a caller that runs background fill itself
};

// Each takes the steps of docs/login.md, and returns when the game has ended. A request to stop is passed on to it.
os::Ending play_install(const InstallPaths& paths, const PlayRequest& request, Audience& audience);
os::Ending play_build(const std::string& build, const PlayRequest& request, Audience& audience);

}  // namespace sprout::launcher
