#pragma once

#include "core/cli/command_line.hpp"
#include "core/format/channel.hpp"

namespace sprout::ops {

// What a channel says, as the commands that change it report.
cli::Result describe_channel(const Channel& channel);

}  // namespace sprout::ops
