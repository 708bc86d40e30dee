#pragma once

#include "core/codec/transforms/blocks.hpp"

namespace sprout {

extern const BlockCodec kZstdFrames;

// The setting for level 6 as zstd 1.4 had it, which is Basis Universal's default.
inline constexpr uint8_t kOldLevel6 = 0x40 | 6;

}  // namespace sprout
