#pragma once

#include <cstdint>

namespace sprout::downloader {

// A download reads no further while this much of it is not durable, whether it is written or still being checked. With
// one more batch and what the connections hold, a power cut costs under 4 MB however fast the line is.
inline constexpr uint64_t kMostUnsynced = 3'100'000;
// A sync starts on another thread long before, so that the disk works while the rest is checked and written.
inline constexpr uint64_t kSyncStep = 900'000;
// Staged bytes that cost no download need not be durable yet, but the disk would idle until the last sync.
inline constexpr uint64_t kStagedWriteStep = 8'000'000;

}  // namespace sprout::downloader
