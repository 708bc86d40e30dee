#pragma once

#include "core/cli/command_line.hpp"
#include "server_tools/deltas/update_cost.hpp"

namespace sprout::ops {

// What the update from one version to `to` downloads, as `publish` and `diff` print it.
cli::Result describe_update(const std::string& from, const StoredRelease& to, deltas::UpdateCost cost);

}  // namespace sprout::ops
