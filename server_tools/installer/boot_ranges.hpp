#pragma once

#include "server_tools/repo/releases.hpp"

namespace sprout::ops {

// All that a first install downloads from packs.
struct BootRanges {
  std::vector<Location> ranges;  // in order, and a few megabytes each at most
  uint64_t disk = 0;             // at most, once installed
};

// Reads and checks every chunk, so that no installer is made from a damaged repo.
BootRanges boot_ranges(const Repo& repo, const StoredRelease& stored);

}  // namespace sprout::ops
