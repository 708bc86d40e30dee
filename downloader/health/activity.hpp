#pragma once

#include <deque>
#include <list>
#include <mutex>

#include "core/units.hpp"
#include "ipc/messages.hpp"

namespace sprout::downloader {

// What games are waiting for, and the reads that lately had to wait: for `sprout top`. Thread-safe.
class Activity {
 public:
  struct Item {
    std::string what;
    size_t level = 0;
    ipc::Urgency urgency = ipc::Urgency::blocked;
    Priority priority = Priority::normal;
    Clock::time_point since = Clock::now();
    Clock::duration waited{};
  };
  struct Summary {
    uint64_t open = 0;
    std::vector<Item> first;  // of the open ones, the most urgent
    uint64_t misses = 0;      // blocked reads that have ended
    Clock::duration waited{};
    Clock::duration longest{};
    std::deque<Item> last_misses;  // newest first
  };

  // The item is open until the result is dropped.
  std::shared_ptr<void> begin(Item item);
  std::shared_ptr<void> begin(const ipc::Request& request);
  Summary summary() const;

 private:
  void end(std::list<Item>::iterator item);

  mutable std::mutex mutex_;
  std::list<Item> open_;
  Summary ended_;
};

}  // namespace sprout::downloader
