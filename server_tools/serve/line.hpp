#pragma once

#include <algorithm>
#include <mutex>

#include "core/units.hpp"

namespace sprout::ops {

// A slow line that all connections share. Each books one short slice at a time, so they take turns, and one that
// closes leaves nothing queued behind it. Thread-safe.
class Line {
 public:
  explicit Line(uint64_t bytes_a_second) : rate_(bytes_a_second) {}  // zero for no limit

  size_t slice() const {
    return static_cast<size_t>(rate_ == 0 ? kMaxSlice : std::clamp<uint64_t>(rate_ / kSlicesASecond, 1, kMaxSlice));
  }

  // When `size` bytes, handed over `now`, have crossed.
  Clock::time_point book(size_t size, Clock::time_point now) {
    if (rate_ == 0) return now;
    const std::lock_guard lock(mutex_);
    const Seconds crossing(static_cast<double>(size) / static_cast<double>(rate_));
    free_at_ = std::max(free_at_, now - kCatchUp) + std::chrono::ceil<Clock::duration>(crossing);
    return free_at_;
  }

 private:
  static constexpr uint64_t kSlicesASecond = 250;
  static constexpr uint64_t kMaxSlice = 256'000;
  static constexpr std::chrono::milliseconds kCatchUp{4};  // so that a sender that wakes late does not slow the line

  uint64_t rate_;
  std::mutex mutex_;
  Clock::time_point free_at_;
};

}  // namespace sprout::ops
