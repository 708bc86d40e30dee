#pragma once

#include "core/codec/transform.hpp"
#include "server_tools/deltas/change.hpp"

namespace sprout::ops::deltas {

// Some bytes of a file, as they lie in its pieces.
struct Stretch {
  PieceNumber first = 0;
  PieceNumber end = 0;
  size_t skipped = 0;  // of the first piece
  size_t size = 0;
  Bytes hint;
  uint64_t offset = 0;  // in its part
};

// A part, or a cut of one, that holds a target.
struct Opening {
  const Transform* transform = nullptr;
  Stretch fresh;
  Stretch old;  // empty if there is none that the same players have
  uint64_t content_size = 0;
  size_t turn = 0;  // of its first target
};

// In the order of the targets.
std::vector<Opening> find_openings(const Change& change, Transforms transforms);

}  // namespace sprout::ops::deltas
