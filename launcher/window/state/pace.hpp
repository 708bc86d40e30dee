#pragma once

#include <deque>

#include "launcher/window/state/model.hpp"

namespace sprout::launcher::window {

// Speed and time left, from the last few seconds of a count that grows.
class Pace {
 public:
  Transfer measure(uint64_t done, uint64_t total, Clock::time_point now) {
    if (!samples_.empty() && done < samples_.back().second) samples_.clear();
    samples_.emplace_back(now, done);
    while (samples_.size() > 2 && now - samples_[1].first >= kMemory) samples_.pop_front();
    const Seconds span = now - samples_.front().first;
    Transfer transfer{done, total};
    if (span < kLeast) return transfer;
    const double rate = static_cast<double>(done - samples_.front().second) / span.count();
    transfer.rate = static_cast<uint64_t>(rate);
    if (transfer.rate > 0 && done < total) transfer.left = Seconds(static_cast<double>(total - done) / rate);
    return transfer;
  }

 private:
  static constexpr Seconds kMemory{8};
  static constexpr Seconds kLeast{0.4};

  std::deque<std::pair<Clock::time_point, uint64_t>> samples_;
};

}  // namespace sprout::launcher::window
