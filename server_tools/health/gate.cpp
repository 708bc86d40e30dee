#include "server_tools/health/gate.hpp"

#include <fmt/core.h>

namespace sprout::ops {
namespace {

constexpr double kRounding = 1e-9;  // a rate that is exactly at its limit passes

}  // namespace

std::string format_percent(double share) { return fmt::format("{:.2f}%", share * 100); }

HealthVerdict judge_health(const ReleaseHealth& release, const ReleaseHealth& baseline, const HealthLimits& limits) {
  HealthVerdict verdict;
  const auto enough = [&](uint64_t reports, std::string_view what) {
    if (reports < limits.min_reports)
      verdict.shortages.push_back(fmt::format("{} {} reported, of the {} needed", reports, what, limits.min_reports));
    return reports >= limits.min_reports;
  };
  const auto check = [&](double rate, std::optional<double> limit, std::string_view what) {
    if (limit && rate > *limit + kRounding)
      verdict.breaches.push_back(
          fmt::format("{} {}, over the limit of {}", what, format_percent(rate), format_percent(*limit)));
  };
  if ((limits.crash_rate || limits.crash_increase || limits.error_rate || limits.wait) &&
      enough(release.sessions, "sessions")) {
    check(release.crash_rate(), limits.crash_rate, "the crash rate is");
    check(release.error_rate(), limits.error_rate, "the share of sessions that exit with an error is");
    if (limits.crash_increase && enough(baseline.sessions, "sessions of the baseline"))
      check(release.crash_rate() - baseline.crash_rate(), limits.crash_increase, "the crash rate has risen by");
    if (const double wait = release.wait_within(0.95); limits.wait && wait > *limits.wait + kRounding) {
      verdict.breaches.push_back(
          fmt::format("1 session in 20 waits {:g} s or more, over the limit of {:g} s", wait, *limits.wait));
    }
  }
  if (limits.update_failures && enough(release.updates, "updates"))
    check(release.update_failure_rate(), limits.update_failures, "the share of updates that fail is");
  return verdict;
}

}  // namespace sprout::ops
