#include "vfs/mount/read_ahead.hpp"

#include <algorithm>

namespace sprout::vfs {
namespace {

constexpr uint64_t kShortestRun = 32'768;
constexpr uint64_t kLongestLead = 1'000'000;

}  // namespace

bool ReadAhead::read(const File& file, size_t level, uint64_t offset, std::span<char> out, Need need,
                     Patience& patience, const Caller& caller) {
  const uint64_t size = file.stat().sizes.at(level);
  const Range range{std::min(offset, size), std::min(offset + out.size(), size)};
  const std::span<char> stored = out.first(static_cast<size_t>(range.size()));
  std::ranges::fill(out.subspan(stored.size()), '\0');
  if (stored.empty()) return true;

  const auto fill = [&](const Wait& wait) {
    // The kernel would turn a short reply into zeros.
    if (file.read(level, offset, stored, wait) != stored.size()) fail(Fault::io, "{} has shrunk", file.path());
  };
  note(range);
  if (Patience::is_here(fill)) return true;
  const auto plan = plan_miss(range, need);
  if (!plan) return false;
  if (plan->next.size() > 0 && plan->next.begin < size) file.prefetch(level, plan->next, Priority::high, {});
  patience.await(caller, [&](const Wait& wait) {
    if (plan->blocked != range) file.view(level, plan->blocked, wait);
    fill(wait);
  });
  return true;
}

void ReadAhead::note(Range range) {
  const std::scoped_lock lock(mutex_);
  const bool adjoins = range.begin <= run_.end && range.end >= run_.begin;
  run_ = adjoins ? Range{std::min(run_.begin, range.begin), std::max(run_.end, range.end)} : range;
}

std::optional<ReadAhead::Plan> ReadAhead::plan_miss(Range range, Need need) {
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
  return Plan{range, {range.end, range.end + lead}};
}

}  // namespace sprout::vfs
