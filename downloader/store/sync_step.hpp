#pragma once

#include <cstdint>

namespace sprout::downloader {

// A download waits for the disk once this much of it is written and unsynced. With what is on its way there, a power
// cut costs under 4 MB however fast the line is.
inline constexpr uint64_t kMostUnsynced = 2'700'000;
// A sync starts on another thread at half as much, so that the disk works while the rest is checked and written.
inline constexpr uint64_t kSyncStep = 1'300'000;
// Staged bytes that cost no download need not be durable yet, but the disk would idle until the last sync.
inline constexpr uint64_t kStagedWriteStep = 8'000'000;

}  // namespace sprout::downloader
