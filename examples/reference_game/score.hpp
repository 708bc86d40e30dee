#pragma once

#include <array>
#include <set>

#include "streaming.hpp"

namespace meadow {

// How well streaming kept up, frame by frame.
class Score {
 public:
  void frame(const Streaming& streaming, const sprout_viewer& viewer, double sdk_seconds);
  void teleported() { since_teleport_ = 0; }
  void loaded(const std::string& what);

  double complete_now() const { return complete_now_; }
  std::string to_json() const;

 private:
  static constexpr double kBinSeconds = 10e-6;

  double sdk_milliseconds(double share) const;

  uint64_t frames_ = 0;
  double seconds_ = 0;
  double complete_now_ = 0;
  double complete_seconds_ = 0;
  uint64_t frames_with_holes_ = 0;
  uint64_t frames_without_overview_ = 0;
  std::optional<double> since_teleport_;
  double slowest_teleport_ = 0;
  std::array<uint64_t, 1001> sdk_times_{};
  uint64_t loads_ = 0;
  uint64_t repeated_loads_ = 0;
  std::set<std::string> seen_;
};

}  // namespace meadow
