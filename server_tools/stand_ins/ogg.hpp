#pragma once

#include "core/config/config.hpp"

namespace sprout::ops {

inline bool is_ogg(ByteView file) { return file.starts_with("OggS"); }

// Ogg Vorbis with the same channels and comments: at a low rate or silent, both of the same length, or a placeholder.
Bytes ogg_stand_in(ByteView file, const StandInRule& rule);

}  // namespace sprout::ops
