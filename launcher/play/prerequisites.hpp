#pragma once

#include "core/install/pinned_release.hpp"
#include "core/os/process.hpp"
#include "launcher/audience.hpp"

namespace sprout::launcher {

// Runs, in order and beside `game`, those that have not yet succeeded on this install. Throws at the first failure.
void run_prerequisites(const InstallPaths& paths, const Hash& release, const std::vector<Prerequisite>& prerequisites,
                       const os::Command& game, Audience& audience);

}  // namespace sprout::launcher
