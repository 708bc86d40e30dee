#pragma once

#include "server_tools/deltas/change.hpp"

namespace sprout::ops::deltas {

// Finds the old pieces that share content with some bytes, wherever they lie, by a sample of their rolling hashes.
// It holds the pieces that the new release dropped, then those beside the targets' old places, then the rest while
// `budget` bytes last: a small change in a huge release reads little. Takes at most 64 MB. Thread-safe once built.
class SampleIndex {
 public:
  SampleIndex(const Change& change, uint64_t budget);

  // An old piece for each sample of `bytes` that it holds too.
  std::vector<PieceNumber> find(ByteView bytes) const;

 private:
  struct Slot {
    uint32_t check = 0;  // zero while it is free
    PieceNumber piece = 0;
  };
  void add(const Content& old, std::span<const PieceNumber> pieces, int spacing_bits);

  int spacing_bits_;
  std::vector<Slot> slots_;
};

}  // namespace sprout::ops::deltas
