#pragma once

#include "core/cli/command_line.hpp"
#include "server_tools/repo/releases.hpp"

namespace sprout::ops {

// What an update downloads, by file. The text lists only the costliest, unless `all`.
cli::Result describe_diff(const Repo& repo, const StoredRelease& from, const StoredRelease& to, bool all);

}  // namespace sprout::ops
