#pragma once

#include "core/bytes.hpp"

namespace sprout {

// Whether zstd would save next to nothing on a chunk, as with most of a game's art and sound. It is a guess from
// a sample, at a tenth of the cost of trying, and is never true of a few KB.
bool looks_like_noise(ByteView chunk);

}  // namespace sprout
