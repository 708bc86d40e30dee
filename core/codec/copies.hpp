#pragma once

#include <vector>

#include "core/bytes.hpp"

// Finds what new bytes have in common with old ones.
namespace sprout {

// A stretch of the targets that equals a stretch of the bases, but for a few bytes.
struct Copy {
  size_t target = 0;
  size_t base = 0;
  size_t size = 0;

  size_t target_end() const { return target + size; }
  size_t base_end() const { return base + size; }
  bool operator==(const Copy&) const = default;
};

// How many bytes at the start are the same.
size_t common_prefix(ByteView a, ByteView b);

struct CopySearch {
  size_t stride = 4;  // a power of two: every so many bytes of the bases can start a match
  size_t tries = 16;  // matches compared at each place
};

// The result ascends in the targets, and is disjoint there. `bases` is under 4 GB.
std::vector<Copy> find_copies(ByteView targets, ByteView bases, const CopySearch& search = {});

}  // namespace sprout
