#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

namespace sprout::world {

// The finest level to aim for. It moves one level at a time, and only when the evidence lasts.
class Aim {
 public:
  enum class Evidence { too_fine, right, too_coarse };
  // Trying a finer level costs nothing for a download, but shows as a stutter where frames are at stake.
  enum class Trials { free, costly };

  explicit Aim(Trials trials) : trials_(trials) {}
  uint32_t level() const { return level_; }

  void observe(Evidence evidence, double seconds, uint32_t coarsest) {
    lasted_ = (evidence == std::exchange(evidence_, evidence) ? lasted_ : 0) + seconds;
    since_finer_ += seconds;
    if (evidence == Evidence::too_fine && lasted_ >= kToCoarsen && level_ < coarsest) {
      const bool trial_failed = trials_ == Trials::costly && since_finer_ < kTrial;
      patience_ = trial_failed ? std::min(patience_ * 4, kMostPatience) : kLeastPatience;
      ++level_;
      lasted_ = 0;
    } else if (evidence == Evidence::too_coarse && lasted_ >= patience_ && level_ > 0) {
      --level_;
      lasted_ = since_finer_ = 0;
    }
  }

 private:
  static constexpr double kToCoarsen = 1.5;
  static constexpr double kTrial = 30;
  static constexpr double kLeastPatience = 4;
  static constexpr double kMostPatience = 300;

  Trials trials_;
  uint32_t level_ = 0;
  Evidence evidence_ = Evidence::right;
  double lasted_ = 0;
  double since_finer_ = kTrial;
  double patience_ = kLeastPatience;
};

}  // namespace sprout::world
