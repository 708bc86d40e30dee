#pragma once

#include <algorithm>
#include <random>

#include "core/units.hpp"

namespace sprout::net {

// When to try again after a failed request, and when to give up. Pure logic: the caller gives the time.
class Backoff {
 public:
  explicit Backoff(uint32_t seed) : random_(seed) {}

  // Returns false when it is time to report the failure. `asked` is a server's Retry-After.
  bool failed(Clock::time_point started, Clock::time_point now, Clock::duration asked) {
    using namespace std::chrono_literals;
    if (failures_ == 0) first_started_ = started;
    const Clock::duration pause = 100ms * (1 << failures_++);
    // Jitter keeps the clients that one outage hit from coming back at one moment.
    const Clock::duration floor = std::clamp<Clock::duration>(asked, pause, kLongestPause);
    resume_ = now + floor + floor * static_cast<int>(random_() % 50) / 100;
    const bool again = failures_ < kAttempts && (failures_ < 2 || now - first_started_ < 20s || asked > 0s);
    if (!again) failures_ = 0;
    if (!again && asked == 0s) resume_ = now;
    return again;
  }
  void succeeded() { failures_ = 0; }
  Clock::time_point resume() const { return resume_; }

 private:
  static constexpr int kAttempts = 6;
  static constexpr std::chrono::seconds kLongestPause{120};

  std::minstd_rand random_;
  int failures_ = 0;
  Clock::time_point first_started_;
  Clock::time_point resume_;
};

}  // namespace sprout::net
