#pragma once

#include "core/cli/command_line.hpp"
#include "server_tools/simulate/gate.hpp"

namespace sprout::ops {

// The JSON lists every file; the text only the costliest, unless `all`.
cli::Result describe_simulation(const simulation::Options& options, const simulation::Outcome& outcome,
                                const simulation::Limits& limits, bool all);

}  // namespace sprout::ops
