#pragma once

#include "core/codec/copies.hpp"
#include "server_tools/deltas/sample_index.hpp"

namespace sprout::ops::deltas {

// Some pieces' bytes, end to end.
struct Joined {
  std::vector<PieceNumber> pieces;
  std::vector<size_t> starts;  // of each, and then the end
  Bytes bytes;

  ByteView span(size_t first, size_t end) const {
    return ByteView(bytes).substr(starts[first], starts[end] - starts[first]);
  }
  size_t index_at(size_t offset) const;
  std::vector<uint32_t> sizes() const;
  Joined select(std::span<const size_t> indexes) const;
};

Joined join_pieces(const Content& content, std::vector<PieceNumber> pieces);

// A few megabytes of targets of one audience, matched with the old pieces that resemble them.
struct Batch {
  Joined targets;
  Joined candidates;                      // no more than one delta may use
  std::vector<std::vector<Copy>> copies;  // for each target; none crosses the end of a target or of a candidate
  std::vector<bool> beyond_boot;          // for each target: whether it copies from what a player of the boot set lacks
};

Batch match_batch(const Change& change, std::span<const PieceNumber> targets, const SampleIndex& index,
                  const CopySearch& search);

}  // namespace sprout::ops::deltas
