#pragma once

#include "server_tools/deltas/content.hpp"

namespace sprout::ops::deltas {

struct FileChange {
  enum class Kind : uint8_t { added, changed, moved, removed };

  Kind kind = Kind::added;
  std::string path;
  std::string moved_from;
  uint64_t download = 0;  // with its stand-ins
};

// The files whose bytes or place differ, largest download first. `by_file` is UpdateCost's.
std::vector<FileChange> list_file_changes(const Content& old, const Content& fresh, std::span<const uint64_t> by_file);

}  // namespace sprout::ops::deltas
