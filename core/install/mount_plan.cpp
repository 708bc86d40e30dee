#include "core/install/mount_plan.hpp"

#include <algorithm>

namespace sprout {
namespace {

constexpr uint64_t kShortestRun = 32'768;
constexpr uint64_t kLongestLead = 1'000'000;

}  // namespace

size_t quickest_level(std::span<const uint64_t> sizes, uint64_t real_bytes_here) {
  return sizes.back() <= sizes.front() - real_bytes_here ? sizes.size() - 1 : 0;
}

void ReadPlan::note(Range range) {
  const std::scoped_lock lock(mutex_);
  const bool adjoins = range.begin <= run_.end && range.end >= run_.begin;
  run_ = adjoins ? Range{std::min(run_.begin, range.begin), std::max(run_.end, range.end)} : range;
}

std::optional<ReadPlan::Miss> ReadPlan::plan_miss(Range range, Need need) {
  const std::scoped_lock lock(mutex_);
  const auto after = declined_.upper_bound(range.begin);
  if (after != declined_.begin() && std::prev(after)->second > range.begin) {
    // The game is likely to want the rest of what was declined, which then costs no second round trip.
    range.end = std::max(range.end, std::prev(after)->second);
  } else if (need == Need::unknown) {
    const auto beyond = declined_.lower_bound(range.end);
    if (beyond != after) range.end = std::max(range.end, std::prev(beyond)->second);
    declined_.erase(after, beyond);
    declined_[range.begin] = range.end;
    return std::nullopt;
  }
  const uint64_t passed = range.begin - std::min(range.begin, run_.begin);
  const uint64_t lead = passed < kShortestRun ? 0 : std::min(4 * passed, kLongestLead);
  return Miss{range, {range.end, range.end + lead}};
}

}  // namespace sprout
