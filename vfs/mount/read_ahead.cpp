#include "vfs/mount/read_ahead.hpp"

#include <algorithm>

namespace sprout::vfs {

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
  plan_.note(range);
  if (Patience::is_here(fill)) return true;
  const auto plan = plan_.plan_miss(range, need);
  if (!plan) return false;
  if (plan->next.size() > 0 && plan->next.begin < size) file.prefetch(level, plan->next, Priority::high, {});
  patience.await(caller, [&](const Wait& wait) {
    if (plan->blocked != range) file.view(level, plan->blocked, wait);
    fill(wait);
  });
  return true;
}

}  // namespace sprout::vfs
