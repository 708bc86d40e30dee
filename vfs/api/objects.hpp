#pragma once

#include <sprout/sprout.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>

#include "vfs/api/edge.hpp"
#include "vfs/api/group_rounds.hpp"
#include "vfs/api/open_asks.hpp"
#include "vfs/forecast.hpp"
#include "vfs/overlays.hpp"

// What stands behind the C API's handles.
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

Priority to_priority(int priority);
Range to_range(uint64_t offset, uint64_t size);
sprout_view to_view(View view);

}  // namespace sprout::vfs

struct sprout_game {
  sprout::vfs::Events events;  // first, as closing the content ends its open prefetches
  sprout::vfs::OpenAsks asks;  // likewise
  sprout::vfs::Forecasts forecasts;
  std::unique_ptr<sprout::vfs::Overlays> content;
  sprout::vfs::GroupRounds rounds;
};

struct sprout_file {
  sprout_game* game;
  std::unique_ptr<sprout::vfs::File> file;
  size_t level;
  std::shared_ptr<void> hold = {};  // of what sprout_open_best gave, which must stay wholly here
};

struct sprout_cancel {
  std::stop_source source;
};
