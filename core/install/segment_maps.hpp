#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "core/format/segment.hpp"
#include "core/os/mapping.hpp"

namespace sprout {

// A bounded set of mapped segments. Pinning one that is mapped takes no lock. Thread-safe.
class SegmentMaps {
  struct Slot;

 public:
  // Keeps a segment's bytes valid, even if its file is removed. It must not outlive the SegmentMaps.
  class Pin {
   public:
    Pin() = default;
    Pin(Pin&& other) noexcept : slot_(std::exchange(other.slot_, nullptr)), own_(std::move(other.own_)) {}
    Pin& operator=(Pin&& other) noexcept;
    ~Pin();

    // Empty if the segment does not exist.
    ByteView bytes() const;

   private:
    friend SegmentMaps;
    Slot* slot_ = nullptr;
    std::optional<os::Mapping> own_;  // when the segment's slot was pinned for other bytes
  };

  // 256 MB of address space in a 32-bit game, and otherwise well under the kernel's limit on mappings.
  static constexpr size_t kForPlay = sizeof(void*) == 4 ? 16 : 2048;
  // For one pass over much data, which would otherwise all count as the process's memory.
  static constexpr size_t kForStreaming = 2;

  // `count` is a power of two.
  SegmentMaps(std::string store, size_t count);

  // The segment as it was last mapped.
  Pin pin(uint32_t segment);
  // The segment as it is now: the newest one grows.
  Pin remap(uint32_t segment);
  // Unmaps all that is not pinned.
  void release();

 private:
  struct Slot {
    std::atomic<uint64_t> state = 0;  // the segment's number above the count of pins; 0 while empty or being changed
    std::optional<os::Mapping> mapping;
  };
  static bool claim(Slot& slot);

  std::string store_;
  std::mutex mutex_;
  std::vector<Slot> slots_;
};

}  // namespace sprout
