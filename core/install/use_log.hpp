#pragma once

#include <map>
#include <mutex>

#include "core/format/install.hpp"

namespace sprout {

// When each file that a quota may evict was last opened. Games write it themselves, so that a hit still makes no call.
// It is a table of times by hash of the path; files that share a slot only seem more recent than they are.
class UseLog {
 public:
  explicit UseLog(const InstallPaths& paths) : path_(paths.own("uses-v1")) {}

  static bool covers(const Entry& entry) { return entry.priority == Priority::on_demand || !entry.tags.empty(); }
  // Nanoseconds since 1970.
  static int64_t now();
  // Thread-safe. A failure to write loses only the hint.
  void note(const Entry& entry, int64_t time = now());
  // 0 if never.
  int64_t last_use(const Entry& entry);
  // No quota evicts the file until the result is dropped, which must be before this object goes, or its process dies.
  std::shared_ptr<void> hold(const Entry& entry);
  // By another UseLog.
  bool is_held(const Entry& entry);

 private:
  const os::File& file();

  std::string path_;
  std::mutex mutex_;
  std::optional<os::File> file_;
  std::map<uint32_t, size_t> holds_;  // by slot
};

}  // namespace sprout
