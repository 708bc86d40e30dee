#pragma once

#include "core/config/config.hpp"

namespace sprout::ops {

inline bool is_dds(ByteView file) { return file.starts_with("DDS "); }

// The texture less its largest mip levels. Nothing is decoded, so the pixel format stays.
Bytes dds_stand_in(ByteView file, const StandInRule& rule);

}  // namespace sprout::ops
