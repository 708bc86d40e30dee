#pragma once

#include <span>
#include <vector>

#include "core/codec/copies.hpp"

// A delta's payload, written and read. docs/patches.md describes the format.
namespace sprout {

// Rebuilds a delta's target chunks, in order, from its base chunks laid end to end. The results are not yet verified:
// check each by its hash. Any input is safe: damage throws Fault::corrupt, and an unknown format Fault::version.
std::vector<Bytes> apply_delta(ByteView delta, ByteView bases);

struct DeltaInput {
  ByteView targets;                 // the chunks, end to end
  std::span<const uint32_t> sizes;  // of each
  ByteView bases;
  std::span<const Copy> copies;  // ascending in the targets, and disjoint there
};

// `level` is zstd's.
Bytes encode_delta(const DeltaInput& input, int level);

}  // namespace sprout
