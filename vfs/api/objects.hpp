#pragma once

#include <sprout/sprout.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>

#include "vfs/forecast.hpp"
#include "vfs/overlays.hpp"

// What stands behind the C API's handles, and the edge where exceptions become statuses.
namespace sprout::vfs {

class Events {
 public:
  // Queues an event with this cookie when it is called.
  Arrival arrival(uint64_t cookie);
  PathArrival path_arrival(uint64_t cookie);
  bool next(int32_t timeout_ms, sprout_event& event);
  void set_notify(std::function<void()> notify);

 private:
  void add(uint64_t cookie, const std::string& path, const Error* failure);

  std::mutex mutex_;
  std::condition_variable added_;
  std::deque<sprout_event> queue_;
  std::set<std::string> paths_;  // that events point to
  std::recursive_mutex notify_mutex_;
  std::function<void()> notify_;
};

// Copies as much of the text as fits, with its terminator, and never half a character.
void copy_text(std::string_view text, std::span<char> out);
Priority to_priority(int priority);
Range to_range(uint64_t offset, uint64_t size);
sprout_status report(const Error& failure, sprout_error* error);

template <class Body>
sprout_status guarded(sprout_error* error, const Body& body) noexcept {
  try {
    body();
    return SPROUT_OK;
  } catch (const std::exception& exception) {
    return report(as_error(exception), error);
  }
}

template <class... Pointers>
void require_given(Pointers... pointers) {
  if (((pointers == nullptr) || ...)) fail(Fault::invalid, "a required argument is NULL");
}

}  // namespace sprout::vfs

struct sprout_game {
  sprout::vfs::Events events;  // first, as closing the content ends its open prefetches
  sprout::vfs::Forecasts forecasts;
  std::unique_ptr<sprout::vfs::Overlays> content;
};

struct sprout_file {
  sprout_game* game;
  std::unique_ptr<sprout::vfs::File> file;
  size_t level;
};

struct sprout_cancel {
  std::stop_source source;
};
