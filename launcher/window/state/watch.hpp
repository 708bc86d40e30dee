#pragma once

#include "launcher/window/state/shared_model.hpp"

namespace sprout::launcher::window {

// Until `stop`: looks at the channel now and every few minutes, and runs background fill as the player allows.
// Between rounds nothing runs, not even sproutd.
void watch(const InstallPaths& paths, SharedModel& shared, const std::stop_token& stop);

}  // namespace sprout::launcher::window
