#include "vfs/api/open_asks.hpp"

#include <utility>

namespace sprout::vfs {
namespace {

// After a longer pause the game has come back to the file, which then goes first again as the newest request.
constexpr std::chrono::seconds kLongestPoll{2};

}  // namespace

void OpenAsks::ask(const File& file, size_t level, Priority priority, uint64_t cookie, Arrival arrival) {
  const Key key{file.path(), level, cookie};
  const Clock::time_point now = Clock::now();
  std::unique_lock lock(mutex_);
  const auto [entry, is_new] = last_asked_.try_emplace(key, now);
  const bool came_back = now - std::exchange(entry->second, now) > kLongestPoll;
  lock.unlock();
  if (came_back) file.prefetch(level, kWholeFile, priority, {});
  if (!is_new) return;
  try {
    file.prefetch(level, kWholeFile, priority, [this, key, arrival = std::move(arrival)](const Error* failure) {
      end(key);  // first, as a game may ask again as soon as it has the event
      if (arrival) arrival(failure);
    });
  } catch (...) {
    end(key);
    throw;
  }
}

void OpenAsks::end(const Key& key) {
  const std::scoped_lock lock(mutex_);
  last_asked_.erase(key);
}

}  // namespace sprout::vfs
