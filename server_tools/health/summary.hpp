#pragma once

#include "core/format/json.hpp"
#include "server_tools/health/tally.hpp"

// Releases side by side, in the order of their versions.
namespace sprout::ops {

Json health_json(const HealthTally& tally);
std::string health_text(const HealthTally& tally);

}  // namespace sprout::ops
