#pragma once

#include "server_tools/deltas/change.hpp"

namespace sprout::ops::deltas {

struct Sampling {
  uint64_t budget = 0;                // the bytes of the old release that are read
  uint64_t kept_budget = UINT64_MAX;  // the most of those that are in pieces which the new release keeps
  int spacing_bits = 6;               // at most one window in 2 to this power is a sample
};

// Finds the old pieces that share content with some bytes, wherever they lie, by a sample of their rolling hashes.
// It holds the pieces that the new release dropped, then those that compress, then the rest while the budget lasts: a
// small change in a huge release reads little. Takes at most 64 MB. Thread-safe once built.
class SampleIndex {
 public:
  SampleIndex(const Change& change, const Sampling& sampling);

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
