#pragma once

#include "core/bytes.hpp"

namespace sprout {

inline constexpr size_t kWavHeadSize = 12;  // the chunks follow

inline bool is_wav(ByteView file) {
  return file.size() >= kWavHeadSize && file.starts_with("RIFF") && file.substr(8, 4) == "WAVE";
}

}  // namespace sprout
