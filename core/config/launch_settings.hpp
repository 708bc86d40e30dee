#pragma once

#include "core/config/config.hpp"
#include "core/config/setting.hpp"

namespace sprout {

// Sets `platforms` and `launch`, each of which has defaults that follow from the other.
void read_launch_settings(const Setting& root, Config& config);

}  // namespace sprout
