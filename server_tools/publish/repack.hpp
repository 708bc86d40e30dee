#pragma once

#include <map>
#include <set>
#include <span>

#include "core/format/chunk.hpp"

// Which old packs a new release should stop using. Each edit leaves a hole in an old pack and a few chunks in a new
// one, so without this a first install would take more requests with every release.
namespace sprout::ops {

using PackSizes = std::map<PackId, uint64_t>;

// The large packs of which the release uses less than half, so that gc can free the rest. `used` has no repeats.
std::set<PackId> mostly_unused(std::span<const Location> used, const PackSizes& sizes);

// The packs to copy from, as few bytes as may be, so that downloading `stored` and `new_size` more bytes takes not many
// more requests than it would from full packs.
std::set<PackId> too_scattered(std::vector<Location> stored, uint64_t new_size);

}  // namespace sprout::ops
