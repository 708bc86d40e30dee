#pragma once

#include "core/format/launch.hpp"
#include "launcher/audience.hpp"

namespace sprout::launcher {

// Says how much a recording holds, if there is one. A game that finds its data outside the build plays well while it is
// recorded, so nothing else would show the mistake.
void tell_of_trace(const std::string& path, const Launch& launch, Audience& audience);

}  // namespace sprout::launcher
