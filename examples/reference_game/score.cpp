#include "score.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace meadow {
namespace {

constexpr int kSamples = 8;  // along a patch's side
constexpr size_t kRememberedLoads = 5000;

// The share of the view that is at least as fine as a full install draws it: full detail nearby, the next level beyond.
double completeness(std::span<const Patch> patches, sprout_point eye) {
  int all = 0;
  int complete = 0;
  for (const Patch& patch : patches) {
    for (int row = 0; row < kSamples; ++row) {
      for (int column = 0; column < kSamples; ++column) {
        const double x = (patch.x + (column + 0.5) / kSamples) * kPageSize - eye.x;
        const double y = (patch.y + (row + 0.5) / kSamples) * kPageSize - eye.y;
        if (x * x + y * y > kViewRadius * kViewRadius) continue;
        const int wanted = x * x + y * y <= kFullDetailRadius * kFullDetailRadius ? 0 : 1;
        ++all;
        complete += patch.best.slot != SPROUT_NO_SLOT && patch.best.level <= wanted ? 1 : 0;
      }
    }
  }
  return static_cast<double>(complete) / all;
}

}  // namespace

void Score::frame(const Streaming& streaming, const sprout_viewer& viewer, double sdk_seconds) {
  ++frames_;
  seconds_ += viewer.seconds;
  complete_now_ = completeness(streaming.patches(), viewer.position);
  complete_seconds_ += complete_now_ * viewer.seconds;
  const bool hole =
      std::ranges::any_of(streaming.patches(), [](const Patch& patch) { return patch.best.slot == SPROUT_NO_SLOT; });
  frames_with_holes_ += hole ? 1 : 0;
  frames_without_overview_ += streaming.overview().bytes.empty() ? 1 : 0;
  if (since_teleport_) {
    slowest_teleport_ = std::max(slowest_teleport_, *since_teleport_ += viewer.seconds);
    if (!hole) since_teleport_.reset();
  }
  ++sdk_times_.at(std::min(sdk_times_.size() - 1, static_cast<size_t>(sdk_seconds / kBinSeconds)));
}

void Score::loaded(const std::string& what) {
  ++loads_;
  if (seen_.size() == kRememberedLoads) seen_.clear();
  repeated_loads_ += seen_.insert(what).second ? 0 : 1;
}

double Score::sdk_milliseconds(double share) const {
  size_t bin = 0;
  for (uint64_t below = sdk_times_[0]; static_cast<double>(below) < share * static_cast<double>(frames_);)
    below += sdk_times_.at(++bin);
  return static_cast<double>(bin + 1) * kBinSeconds * 1000;
}

std::string Score::to_json() const {
  return fmt::format(
      R"({{"seconds": {:.1f}, "frames": {}, "complete": {:.4f}, "frames_with_holes": {}, "frames_without_overview": {}, )"
      R"("slowest_teleport": {:.2f}, "loads": {}, "repeated_loads": {}, "sdk_ms_median": {:.2f}, "sdk_ms_999": {:.2f}}})",
      seconds_, frames_, seconds_ > 0 ? complete_seconds_ / seconds_ : 0, frames_with_holes_, frames_without_overview_,
      slowest_teleport_, loads_, repeated_loads_, sdk_milliseconds(0.5), sdk_milliseconds(0.999));
}

}  // namespace meadow
