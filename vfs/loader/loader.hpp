#pragma once

#include <unordered_map>

#include "vfs/loader/io_thread.hpp"

namespace sprout::vfs {

// The game's side of the async loader. For one thread at a time; it never waits.
class Loader {
 public:
  using Callback = std::function<void(Loaded&)>;

  explicit Loader(const Content& content) : io_(content) {}

  LoadId load(Load load, Callback callback);
  void cancel(LoadId id);
  void reprioritize(LoadId id, Importance importance);
  // Runs the callbacks of what is ready, best first: at least one, and no more once either limit is reached.
  size_t drain(Clock::time_point until, uint64_t max_bytes);
  size_t pending() const { return open_.size(); }

 private:
  struct Open {
    Importance importance;
    Callback callback;
    std::unique_ptr<Loaded> result;   // of a ladder, only the finest that waits
    std::unique_ptr<Loaded> failure;  // follows it
  };

  void collect();
  void discard(std::unique_ptr<Loaded> result);

  std::unordered_map<LoadId, Open> open_;
  std::set<LoadTurn> ready_;
  LoadId last_id_ = 0;
  IoThread io_;
};

}  // namespace sprout::vfs
