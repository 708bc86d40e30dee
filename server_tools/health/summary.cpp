#include "server_tools/health/summary.hpp"

#include <algorithm>

#include "core/printable.hpp"
#include "server_tools/health/gate.hpp"

namespace sprout::ops {
namespace {

constexpr size_t kFilesInText = 5;
constexpr size_t kFilesInJson = 50;

// With each number padded, so that 1.10 follows 1.9.
std::string sort_key(std::string_view version) {
  std::string key;
  while (!version.empty()) {
    const size_t digits = std::min(version.find_first_not_of("0123456789"), version.size());
    if (digits > 0) key.append(100 - digits, '0');
    key += version.substr(0, std::max<size_t>(digits, 1));
    version.remove_prefix(std::max<size_t>(digits, 1));
  }
  return key;
}

std::vector<std::string> versions(const HealthTally& tally) {
  std::vector<std::string> all;
  all.reserve(tally.releases().size());
  for (const auto& [version, health] : tally.releases()) all.push_back(version);
  std::ranges::sort(all, {}, sort_key);
  return all;
}

std::string details(const std::string& version, std::string_view title, const Counts& counts) {
  if (counts.empty()) return "";
  std::string text = fmt::format("\n{}, {}:\n", version, title);
  for (const auto& [name, count] : commonest(counts, kFilesInText))
    text += fmt::format("{:>9}  {}\n", count, printable(name));
  return text;
}

}  // namespace

Json health_json(const HealthTally& tally) {
  Json all = Json::array();
  for (const std::string& version : versions(tally)) {
    const ReleaseHealth& health = tally.releases().at(version);
    Json missed = Json::array();
    for (const auto& [path, count] : commonest(health.missed, kFilesInJson))
      missed.push_back({{"path", printable(path)}, {"sessions", count}});
    all.push_back({{"version", version},
                   {"sessions", health.sessions},
                   {"crashes", health.crashes},
                   {"crash_rate", health.crash_rate()},
                   {"crashes_by_platform", health.crashes_by_platform},
                   {"errors", health.errors},
                   {"wait_median", health.wait_within(0.5)},
                   {"wait_p95", health.wait_within(0.95)},
                   {"updates", health.updates},
                   {"failed_updates", health.failed_updates},
                   {"update_failure_rate", health.update_failure_rate()},
                   {"failures", health.failures},
                   {"missed", missed}});
  }
  return all;
}

std::string health_text(const HealthTally& tally) {
  size_t width = 7;
  for (const auto& [version, health] : tally.releases()) width = std::max(width, version.size());
  const auto row = [&](const std::string& version, const auto&... cells) {
    return fmt::format("{:<{}}", version, width) + (fmt::format("{:>10}", cells) + ...) + '\n';
  };
  const auto seconds = [](double time) { return fmt::format("{:g} s", time); };
  std::string table = row("release", "sessions", "crashed", "errors", "wait 50%", "wait 95%", "updates", "failed");
  std::string rest;
  for (const std::string& version : versions(tally)) {
    const ReleaseHealth& health = tally.releases().at(version);
    table += row(version, health.sessions, format_percent(health.crash_rate()), health.errors,
                 seconds(health.wait_within(0.5)), seconds(health.wait_within(0.95)), health.updates,
                 format_percent(health.update_failure_rate()));
    rest += details(version, "crashes", health.crashes_by_platform) +
            details(version, "failed updates", health.failures) +
            details(version, "sessions that waited for a file", health.missed);
  }
  return table + rest;
}

}  // namespace sprout::ops
