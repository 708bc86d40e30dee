#pragma once

#include <algorithm>

#include "server_tools/publish/build.hpp"

namespace sprout::ops {

// What is known, before any file is read, of those that a boot set with no traces will leave out.
struct Bulk {
  std::vector<bool> large;    // for each entry: whether it is a large file that far smaller ones keep out; or empty
  std::vector<size_t> small;  // files that it takes in this order until it is full; none if all of them fit
  uint64_t room = 0;          // for their wire bytes, at most

  bool is_large(size_t entry) const { return !large.empty() && large[entry]; }
  bool empty() const { return small.empty() && std::ranges::count(large, true) == 0; }
};

Bulk find_bulk(const Build& build, const Config& config, uint64_t room);

}  // namespace sprout::ops
