#pragma once

#include <cstddef>
#include <cstdint>

namespace sprout {

inline constexpr uint32_t kMaxChunkSize = 1 << 18;  // decoded
inline constexpr uint32_t kMaxWireSize = 64'000;    // holds a 30 KB/s line for two seconds
inline constexpr uint32_t kMaxPackSize = 64'000'000;
inline constexpr size_t kMaxDocumentSize = 16'000'000;
inline constexpr size_t kMaxPathSize = 4000;
inline constexpr size_t kMaxLevels = 8;  // the real file and its stand-ins
inline constexpr uint64_t kMaxFiles = 4'000'000;
inline constexpr uint64_t kMaxFileSize = 500'000'000'000;
inline constexpr uint64_t kMaxReleaseSize = 2'000'000'000'000;

}  // namespace sprout
