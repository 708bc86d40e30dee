#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "vfs/content.hpp"

namespace sprout::vfs {

// A game opens a group's members one after another, and a finer level may arrive in between. So the level that the
// first one got holds for a round: until one of the members is opened a second time. Thread-safe.
class GroupRounds {
 public:
  // The level to give `file`, whose best is now `best`.
  size_t settle(const File& file, size_t best);

 private:
  struct Round {
    size_t level = 0;
    std::set<std::string> opened;
  };

  std::mutex mutex_;
  std::map<std::string, Round> rounds_;  // by group
};

}  // namespace sprout::vfs
