#pragma once

#include <span>
#include <vector>

#include "core/hash.hpp"

namespace sprout {

// The SHA-256 of each. Twice as fast as one by one with the SHA instructions, and up to four times with AVX-512, given
// some thirty inputs.
std::vector<Hash> sha256_each(std::span<const ByteView> inputs);

}  // namespace sprout
