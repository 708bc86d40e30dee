#pragma once

#include <cmath>

#include "core/units.hpp"

namespace sprout::downloader {

// The line's speed: bytes over the time in which something was being downloaded, fading over a few seconds.
class RateMeter {
 public:
  void add(uint64_t bytes, Seconds busy) {
    const double kept = std::exp(-busy.count() / kMemorySeconds);
    bytes_ = bytes_ * kept + static_cast<double>(bytes);
    seconds_ = seconds_ * kept + busy.count();
  }
  // The bytes that arrive in this time. It errs low until there is something to go by.
  uint64_t bytes_in(Seconds time) const { return static_cast<uint64_t>(bytes_ / (seconds_ + 0.01) * time.count()); }

 private:
  static constexpr double kMemorySeconds = 2;

  double bytes_ = 0;
  double seconds_ = 0;
};

}  // namespace sprout::downloader
