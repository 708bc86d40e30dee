#pragma once

#include "core/config/config.hpp"
#include "server_tools/stand_ins/image.hpp"

namespace sprout::ops {

inline bool is_jpeg(ByteView file) { return file.starts_with("\xff\xd8\xff"); }

// A baseline JPEG, which every decoder reads; grey if the original is.
Bytes jpeg_stand_in(ByteView file, const StandInRule& rule);
// Averaged down on each side that is longer than in `at_most`.
Image decode_jpeg(ByteView file, ImageSize at_most);
// In full colour.
Bytes encode_jpeg(const Image& image);

}  // namespace sprout::ops
