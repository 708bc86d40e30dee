#pragma once

#include "core/format/chunk.hpp"

namespace sprout {

struct FrameSettings {
  int level = 0;                                   // zstd's
  const EncodingDictionary* dictionary = nullptr;  // which has its own settings
  int shortest_match = 0;                          // or else as the level has it
};

// A chunk's wire bytes, from a single try: one zstd frame if that is shorter, or else the chunk.
Bytes frame_or_raw(ByteView chunk, const FrameSettings& settings);

}  // namespace sprout
