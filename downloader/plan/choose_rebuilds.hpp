#pragma once

#include <map>
#include <set>

#include "downloader/plan/choose_sources.hpp"

namespace sprout::downloader {

// Past this a download waits on the processor and the disk as much as on the line, and its measure is too unsteady.
inline constexpr double kTooFastForRebuilds = 2'500'000;

struct Pace {
  double line = 0;     // bytes a second; zero to count bytes alone
  double cores = 1;    // the seconds of a rebuild's cost that are worked off in a second
  double threads = 1;  // that share them
  double backlog = 0;  // the cost, in seconds, of the rebuilds that are waiting
};

struct Plan {
  Sources sources;                            // the rebuilds come first
  std::map<const Delta*, uint64_t> rebuilds;  // with the plain bytes that each stands for
  std::set<Location> contested;               // the pieces that another pace might do without
};

// The rebuilds on offer that yield this chunk.
std::vector<const Delta*> rebuilds_of(ShortHash chunk, const DeltaCatalog& catalog);

// Like choose_sources, and takes those rebuilds that make the whole download end no later. They are worked off while
// the rest arrives.
Plan choose_with_rebuilds(std::span<const LocatedChunk> missing, const DeltaCatalog& catalog,
                          const std::function<bool(const Delta&)>& usable, const Pace& pace);

}  // namespace sprout::downloader
