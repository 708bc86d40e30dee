#pragma once

#include "core/config/config.hpp"

namespace sprout::ops {

inline bool is_jpeg(ByteView file) { return file.starts_with("\xff\xd8\xff"); }

// A baseline JPEG, which every decoder reads; grey if the original is.
Bytes jpeg_stand_in(ByteView file, const StandInRule& rule);

}  // namespace sprout::ops
