#pragma once

#include "core/os/process.hpp"
#include "ipc/hand_off.hpp"
#include "launcher/audience.hpp"

namespace sprout::launcher {

// What a login gave for downloads from a private repo. Both are secrets.
struct DownloadPass {
  std::string lines;    // its `access` and `expires` lines; empty for a public repo
  std::string refresh;  // what it wants on its standard input when it is run again
};

// Runs the studio's login program (docs/login.md) and puts its ticket in `hand_off`, keeping no copy. Throws unless
// the player is logged in.
DownloadPass log_in(const os::Command& command, ipc::HandOff& hand_off, Audience& audience);

}  // namespace sprout::launcher
