#pragma once

#include <span>
#include <vector>

#include "core/hash.hpp"

namespace sprout {

// The SHA-256 of each. Twice as fast as one by one, on a processor with the SHA instructions.
std::vector<Hash> sha256_each(std::span<const ByteView> inputs);

}  // namespace sprout
