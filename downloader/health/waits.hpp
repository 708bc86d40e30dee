#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "core/hash.hpp"
#include "core/units.hpp"

namespace sprout::downloader {

// How long games have been blocked on downloads, for each release's layout. Only in memory. Thread-safe.
class Waits {
 public:
  struct Tally {
    uint64_t count = 0;
    Clock::duration time{};                        // during which at least one read was blocked
    std::map<std::string, Clock::duration> paths;  // as the game asked for them, so not yet fit to report
  };

  // The wait lasts until the result is dropped, which must be before this object is.
  std::shared_ptr<void> begin(const Hash& layout, std::string path);
  // What was counted since the last call.
  Tally take(const Hash& layout);

 private:
  struct Running {
    Tally tally;
    size_t open = 0;
    Clock::time_point since;
  };

  void end(const Hash& layout, const std::string& path, Clock::time_point began);

  std::mutex mutex_;
  std::map<Hash, Running> layouts_;
};

}  // namespace sprout::downloader
