#pragma once

#include <span>

#include "core/format/chunk.hpp"
#include "server_tools/repo/repo.hpp"

namespace sprout::ops {

// The bytes at each location, in the order given. Those that lie close together take one read, and a bucket gets
// several reads at once.
std::vector<Bytes> read_wires(const Repo& repo, std::span<const Location> locations);

}  // namespace sprout::ops
