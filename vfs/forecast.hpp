#pragma once

#include <map>
#include <mutex>

#include "vfs/content.hpp"

namespace sprout::vfs {

// Some files, and the part of each that makes it playable.
struct Need {
  std::string path;
  std::string tag;
  size_t level = 0;
  Range range;

  auto operator<=>(const Need&) const = default;
};

// What is still to download, in wire bytes.
struct Count {
  struct Goal {
    uint64_t own = 0;
    uint64_t ahead = 0;  // others' that go first
  };

  Goal playable;
  Goal complete;
  uint64_t rate = 0;  // 0 if not known
  bool offline = false;
  std::optional<Error> error;  // then the rest is not known
};

// The latest counts of the needs that a game keeps asking about. Thread-safe.
class Forecasts {
 public:
  // Never waits: starts a new count if one is due. Empty until there is one.
  std::optional<Count> get(const Content& content, std::vector<Need> needs, Priority priority);
  // For when the answers no longer hold.
  void forget();

 private:
  struct Question {
    std::optional<Count> count;
    Clock::time_point asked;
    Clock::time_point due;
    bool counting = false;
  };

  void answer(Question& question, const Count& count, Clock::time_point started);

  std::mutex mutex_;
  std::map<std::pair<Priority, std::vector<Need>>, std::shared_ptr<Question>> questions_;
  size_t counting_ = 0;
};

}  // namespace sprout::vfs
