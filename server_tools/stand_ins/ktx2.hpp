#pragma once

#include "core/config/config.hpp"

namespace sprout::ops {

inline bool is_ktx2(ByteView file) { return file.starts_with("\xabKTX 20\xbb\r\n\x1a\n"); }

// The texture less its largest mip levels. Nothing is decoded, so the pixel format and the supercompression stay.
Bytes ktx2_stand_in(ByteView file, const StandInRule& rule);

}  // namespace sprout::ops
