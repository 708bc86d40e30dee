#include "server_tools/health/tally.hpp"

#include <algorithm>

namespace sprout::ops {
namespace {

constexpr size_t kMaxReleases = 200;
constexpr size_t kMaxPaths = 1000;
constexpr size_t kMaxKinds = 40;

double share(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

void count(Counts& counts, const std::string& name, size_t limit) {
  if (counts.size() == limit && !counts.contains(name)) {
    const auto kept = commonest(counts, limit / 2);
    counts = {kept.begin(), kept.end()};
  }
  ++counts[name];
}

}  // namespace

std::vector<std::pair<std::string, uint64_t>> commonest(const Counts& counts, size_t limit) {
  std::vector<std::pair<std::string, uint64_t>> sorted(counts.begin(), counts.end());
  std::ranges::sort(
      sorted, [](const auto& a, const auto& b) { return std::tie(b.second, a.first) < std::tie(a.second, b.first); });
  sorted.resize(std::min(limit, sorted.size()));
  return sorted;
}

double ReleaseHealth::crash_rate() const { return share(crashes, sessions); }

double ReleaseHealth::error_rate() const { return share(errors, sessions); }

double ReleaseHealth::update_failure_rate() const { return share(failed_updates, updates); }

double ReleaseHealth::wait_within(double wanted) const {
  uint64_t seen = 0;
  for (const auto& [milliseconds, number] : waited) {
    seen += number;
    if (share(seen, sessions) >= wanted) return static_cast<double>(milliseconds) / 1000;
  }
  return 0;
}

void HealthTally::drop_rare_releases() {
  Counts sizes;
  for (const auto& [version, health] : releases_) {
    if (!kept_.contains(version)) sizes[version] = health.reports();
  }
  const auto ranked = commonest(sizes, sizes.size());
  for (size_t i = kMaxReleases / 2; i < ranked.size(); ++i) {
    releases_.erase(ranked[i].first);
    dropped_ += ranked[i].second;
  }
}

void HealthTally::add(const HealthReport& report) {
  if (releases_.size() >= kMaxReleases && !releases_.contains(report.release)) drop_rare_releases();
  ReleaseHealth& health = releases_[report.release];
  if (report.event != HealthReport::Event::play) {
    ++health.updates;
    if (report.result == "ok") return;
    ++health.failed_updates;
    return count(health.failures, report.result, kMaxKinds);
  }
  ++health.sessions;
  ++health.waited[coarse(report.waited)];
  if (report.result == "error") ++health.errors;
  if (report.result == "crash") {
    ++health.crashes;
    count(health.crashes_by_platform, report.platform, kMaxKinds);
  }
  for (const std::string& path : std::set(report.missed.begin(), report.missed.end()))
    count(health.missed, path, kMaxPaths);
}

}  // namespace sprout::ops
