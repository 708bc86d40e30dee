#pragma once

#include <cstdint>

namespace sprout::downloader {

// A download waits for the disk once this much of it is written and unsynced. With what is on its way there, a power
// cut costs under 4 MB however fast the line is. A disk's time goes on the number of syncs, so each takes all it may.
inline constexpr uint64_t kSyncStep = 2'700'000;

// Whether the disk should start on a file after this write, which leaves less for the sync. Small requests cost it
// more.
inline bool ends_a_stretch(uint64_t offset, uint64_t size) {
  constexpr uint64_t kStretch = 1 << 20;
  return offset / kStretch != (offset + size) / kStretch;
}

}  // namespace sprout::downloader
