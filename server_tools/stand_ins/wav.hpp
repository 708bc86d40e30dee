#pragma once

#include "core/config/config.hpp"

namespace sprout::ops {

// The same sample format, channels and loop points: at a low rate or silent, both of the same length, or a placeholder.
Bytes wav_stand_in(ByteView file, const StandInRule& rule);

}  // namespace sprout::ops
