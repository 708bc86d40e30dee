#include "vfs/api/open_asks.hpp"

#include <utility>

#include "ipc/messages.hpp"

namespace sprout::vfs {
namespace {

// After a longer pause the game has come back to the file, which then goes first again as the newest request.
constexpr std::chrono::seconds kLongestPoll{2};

}  // namespace

void OpenAsks::ask(const File& file, size_t level, Priority priority, uint64_t cookie, Arrival arrival) {
  const Key key{file.path(), level + 1 == file.stat().level_count ? ipc::kCoarsestLevel : level, cookie};
  const auto prefetch = [&](Arrival told) { file.prefetch(level, kWholeFile, priority, std::move(told)); };
  ask(key, prefetch, std::move(arrival));
}

void OpenAsks::ask_unseen(const Content& content, const char* path, uint64_t cookie, Arrival arrival) {
  const auto prefetch = [&](Arrival told) { content.prefetch_coarsest(path, std::move(told)); };
  ask({path, ipc::kCoarsestLevel, cookie}, prefetch, std::move(arrival));
}

void OpenAsks::ask(const Key& key, const std::function<void(Arrival)>& prefetch, Arrival arrival) {
  const Clock::time_point now = Clock::now();
  std::unique_lock lock(mutex_);
  const auto [entry, is_new] = last_asked_.try_emplace(key, now);
  const bool came_back = now - std::exchange(entry->second, now) > kLongestPoll;
  lock.unlock();
  if (came_back) prefetch({});
  if (!is_new) return;
  try {
    prefetch([this, key, arrival = std::move(arrival)](const Error* failure) {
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
