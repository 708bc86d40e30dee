#pragma once

#include <mutex>

#include "core/format/install.hpp"

namespace sprout {

// When each file that a quota may evict was last opened. Games write it themselves, so that a hit still makes no call.
// It is a table of times by hash of the path; files that share a slot only seem more recent than they are.
class UseLog {
 public:
  explicit UseLog(const InstallPaths& paths) : path_(paths.own("uses-v1")) {}

  static bool covers(const Entry& entry) { return entry.priority == Priority::on_demand || !entry.tags.empty(); }
  // Thread-safe. A failure to write loses only the hint.
  void note(const Entry& entry);
  // Nanoseconds since 1970, or 0 if never.
  int64_t last_use(const Entry& entry);

 private:
  const os::File& file();

  std::string path_;
  std::mutex mutex_;
  std::optional<os::File> file_;
};

}  // namespace sprout
