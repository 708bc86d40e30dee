#pragma once

#include "vfs/content.hpp"

// What passes between the game's thread and the loader's.
namespace sprout::vfs {

using LoadId = uint64_t;

enum class LoadMode : uint8_t { exact, here, ladder, deadline };

struct Load {
  std::string path;
  Importance importance = Priority::normal;
  LoadMode mode = LoadMode::exact;
  size_t level = 0;
  Range range = kWholeFile;
  Clock::time_point deadline;
};

struct Loaded {
  LoadId id = 0;
  std::optional<Error> error;
  bool last = true;
  size_t level = 0;
  size_t level_count = 0;
  std::array<uint64_t, kMaxLevels> sizes{};
  View view;
};

inline bool operator==(const Importance& one, const Importance& other) {
  return one.priority == other.priority && one.precedence == other.precedence;
}

// A load's place in a queue: by priority, by precedence, and newest first.
struct LoadTurn {
  Importance importance;
  LoadId id;

  bool operator<(const LoadTurn& other) const {
    return std::tie(importance.priority, other.importance.precedence, other.id) <
           std::tie(other.importance.priority, importance.precedence, id);
  }
};

}  // namespace sprout::vfs
