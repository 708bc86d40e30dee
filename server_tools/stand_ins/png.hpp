#pragma once

#include "core/config/config.hpp"

namespace sprout::ops {

inline bool is_png(ByteView file) { return file.starts_with("\x89PNG\r\n\x1a\n"); }

// A grey file gives a grey one, and any other a palette image. The result has alpha if the original has.
Bytes png_stand_in(ByteView file, const StandInRule& rule);

}  // namespace sprout::ops
