#pragma once

#include "core/config/config.hpp"
#include "server_tools/stand_ins/image.hpp"

namespace sprout::ops {

inline bool is_png(ByteView file) { return file.starts_with("\x89PNG\r\n\x1a\n"); }

// A grey file gives a grey one, and any other a palette image. The result has alpha if the original has.
Bytes png_stand_in(ByteView file, const StandInRule& rule);
// Averaged down on each side that is longer than in `at_most`.
Image decode_png(ByteView file, ImageSize at_most);
// In full colour, with alpha only if it needs any.
Bytes encode_png(const Image& image);

}  // namespace sprout::ops
