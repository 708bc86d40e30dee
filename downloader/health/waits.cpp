#include "downloader/health/waits.hpp"

#include <utility>

#include "core/format/health_report.hpp"

namespace sprout::downloader {
namespace {

constexpr size_t kMaxPaths = 5000;

}  // namespace

std::shared_ptr<void> Waits::begin(const Hash& layout, std::string path) {
  const Clock::time_point now = Clock::now();
  const std::lock_guard lock(mutex_);
  Running& running = layouts_[layout];
  if (running.open++ == 0) running.since = now;
  return {this, [layout, path = std::move(path), now](Waits* self) { self->end(layout, path, now); }};
}

void Waits::end(const Hash& layout, const std::string& path, Clock::time_point began) {
  const Clock::time_point now = Clock::now();
  const std::lock_guard lock(mutex_);
  Running& running = layouts_[layout];
  Tally& tally = running.tally;
  --running.open;
  ++tally.count;
  tally.time += now - std::exchange(running.since, now);
  if (path.empty() || path.size() > kMaxMissedPathSize) return;
  if (tally.paths.size() < kMaxPaths || tally.paths.contains(path)) tally.paths[path] += now - began;
}

Waits::Tally Waits::take(const Hash& layout) {
  const Clock::time_point now = Clock::now();
  const std::lock_guard lock(mutex_);
  Running& running = layouts_[layout];
  // A player who gave up in a long wait is the one to hear of.
  if (running.open > 0) running.tally.time += now - std::exchange(running.since, now);
  return std::exchange(running.tally, {});
}

}  // namespace sprout::downloader
