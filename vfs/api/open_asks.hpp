#pragma once

#include <map>
#include <mutex>
#include <string>
#include <tuple>

#include "vfs/content.hpp"

namespace sprout::vfs {

// The levels that sprout_open_best has asked for and that are still on their way. A game may make that call in every
// frame, which must queue neither a request nor an event each time. Thread-safe.
class OpenAsks {
 public:
  // Prefetches the whole level. `arrival` is dropped if an ask with the same cookie is open, as that one's will do.
  void ask(const File& file, size_t level, Priority priority, uint64_t cookie = 0, Arrival arrival = {});
  // The same for the coarsest level of a file that cannot be opened yet.
  void ask_unseen(const Content& content, const char* path, uint64_t cookie, Arrival arrival);

 private:
  using Key = std::tuple<std::string, size_t, uint64_t>;  // path, level and cookie

  void ask(const Key& key, const std::function<void(Arrival)>& prefetch, Arrival arrival);
  void end(const Key& key);

  std::mutex mutex_;
  std::map<Key, Clock::time_point> last_asked_;
};

}  // namespace sprout::vfs
