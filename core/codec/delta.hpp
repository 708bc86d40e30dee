#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/codec/open_part.hpp"

// A delta's payload, written and read. docs/formats.md describes the format.
namespace sprout {

// Rebuilds a delta's target chunks, in order, from its base chunks laid end to end. The results are not yet verified:
// check each by its hash. Any input is safe: damage throws Fault::corrupt, and an unknown format Fault::version.
// Nothing bounds the time that all of a rebuild's parts take, so `before_part` may throw to give it up.
std::vector<Bytes> apply_delta(ByteView delta, ByteView bases, const std::function<void()>& before_part = {});

struct DeltaInput {
  ByteView targets;                 // the chunks, end to end
  std::span<const uint32_t> sizes;  // of each
  ByteView bases;
  std::span<const Copy> copies;  // ascending in the targets, and disjoint there
};

// `level` is zstd's.
Bytes encode_delta(const DeltaInput& input, int level);

struct Rebuild {
  Bytes payload;
  uint32_t cost = 0;  // of applying it, in milliseconds
};

// A delta that goes through the opened parts of the targets, and finds its own copies. It has been applied and
// compared. There is none if no part closes to its exact bytes, or if they are too large together.
std::optional<Rebuild> encode_rebuild(const DeltaInput& input, std::vector<OpenPart> parts, const CopySearch& search,
                                      int level);

}  // namespace sprout
