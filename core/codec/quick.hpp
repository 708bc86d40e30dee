#pragma once

#include "core/format/chunk.hpp"

namespace sprout {

// On chunks, within 1% of level 3's size in three quarters of its time.
inline constexpr int kQuickLevel = 2;

// As encode_chunk(), where time counts for most. A sample of the chunk picks zstd's settings, or spares it the try:
// most of a game's art and sound is compressed already.
Bytes encode_quickly(ByteView chunk, const EncodingDictionary* dictionary = nullptr);

}  // namespace sprout
