#pragma once

#include "core/bytes.hpp"
#include "core/limits.hpp"

// Content-defined chunking with a gear hash. Repos depend on where it cuts: a change makes every large file new.
namespace sprout {

// Even a chunk that does not compress must fit the wire.
inline constexpr size_t kLargestChunk = kMaxWireSize;

// The size of the first chunk. `rest` is all that remains of the file, or more than kLargestChunk bytes of it.
size_t first_chunk_size(ByteView rest);

}  // namespace sprout
