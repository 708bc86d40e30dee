#pragma once

#include "core/config/config.hpp"

namespace sprout::ops {

inline bool is_wav(ByteView file) {
  return file.size() >= 12 && file.starts_with("RIFF") && file.substr(8, 4) == "WAVE";
}

// The same sample format, channels and loop points: at a low rate or silent, both of the same length, or a placeholder.
Bytes wav_stand_in(ByteView file, const StandInRule& rule);

}  // namespace sprout::ops
