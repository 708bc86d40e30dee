#pragma once

#include <cstdint>

namespace sprout::downloader {

// A download waits for the disk once this much of it is written and unsynced. With what is on its way there, a power
// cut costs under 4 MB however fast the line is.
inline constexpr uint64_t kMostUnsynced = 2'700'000;
// A sync starts on another thread at this much, so that the disk works while the rest is checked and written.
inline constexpr uint64_t kSyncStep = 1'300'000;

// Whether the disk should start on a file after this write, which leaves less for the sync. Small requests cost it
// more.
inline bool ends_a_stretch(uint64_t offset, uint64_t size) {
  constexpr uint64_t kStretch = 1 << 20;
  return offset / kStretch != (offset + size) / kStretch;
}

}  // namespace sprout::downloader
