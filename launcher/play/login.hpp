#pragma once

#include "core/os/process.hpp"
#include "ipc/hand_off.hpp"
#include "launcher/audience.hpp"

namespace sprout::launcher {

// Runs the studio's login program (docs/login.md) and puts its ticket in `hand_off`, keeping no copy. Throws unless
// the player is logged in.
void log_in(const os::Command& command, ipc::HandOff& hand_off, Audience& audience);

}  // namespace sprout::launcher
