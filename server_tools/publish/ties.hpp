#pragma once

#include <unordered_set>

#include "server_tools/publish/build.hpp"
#include "server_tools/publish/notices.hpp"

namespace sprout::ops {

// Gives the entries the needs and groups that the rules name. A file then gets the best priority of those that it comes
// with, so that a complete install lacks nothing that they need.
void tie_files(Build& build, const Config& config, Notices& notices);

// Follows needs and groups through a build, and each list of them only once.
class TiedEntries {
 public:
  explicit TiedEntries(const Build& build) : build_(build) {}

  // What is tied to `entry`, however far, less what earlier calls gave. It may hold `entry` itself.
  std::vector<size_t> more_for(size_t entry);

 private:
  const Build& build_;
  std::unordered_set<const TieList*> lists_;
  std::unordered_set<size_t> entries_;
};

}  // namespace sprout::ops
