#include "server_tools/deltas/gainless_runs.hpp"

#include <algorithm>

namespace sprout::ops::deltas {
namespace {

constexpr uint64_t kAimedRuns = 16;
constexpr uint64_t kLeastLongRun = 4'000'000;
constexpr uint64_t kMostLongRun = 32'000'000;

}  // namespace

GainlessRuns::GainlessRuns(const Change& change, std::function<void(const MadeDelta&)> keep)
    : fresh_(change.fresh()),
      keep_(std::move(keep)),
      long_run_(std::clamp(change.target_size() / kAimedRuns, kLeastLongRun, kMostLongRun)) {}

void GainlessRuns::add(MadeDelta delta) {
  const auto location_of = [&](PieceNumber target) { return fresh_.pieces[target].located.location; };
  if (!location_of(delta.targets.front()).follows(last_)) finish();
  uint64_t size = 0;
  bool together = true;
  for (const PieceNumber target : delta.targets) {
    together = together && (size == 0 || location_of(target).follows(last_));
    last_ = location_of(target);
    size += last_.wire_size;
  }
  if (!together || delta.payload.size() < size - size / 100) {
    finish();
    return keep_(delta);
  }
  run_size_ += size;
  held_.push_back(std::move(delta));
  if (run_size_ >= long_run_) held_.clear();
}

void GainlessRuns::finish() {
  for (const MadeDelta& delta : std::exchange(held_, {})) keep_(delta);
  run_size_ = 0;
}

}  // namespace sprout::ops::deltas
