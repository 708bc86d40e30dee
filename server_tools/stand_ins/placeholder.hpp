#pragma once

#include "core/config/config.hpp"

namespace sprout::ops {

// Stand-ins that are the same for every file of a format, and so are stored and fetched once.

// A small grey square, as PNG or JPEG.
Bytes image_placeholder(ByteView file, const StandInRule& rule);
// A glTF scene with one empty node.
Bytes scene_placeholder(ByteView file, const StandInRule& rule);

}  // namespace sprout::ops
