#pragma once

#include "server_tools/health/tally.hpp"

namespace sprout::ops {

// Rates are shares from 0 to 1.
struct HealthLimits {
  std::optional<double> crash_rate;
  std::optional<double> crash_increase;  // over the baseline's rate
  std::optional<double> error_rate;
  std::optional<double> update_failures;
  std::optional<double> wait;  // seconds, that 95% of sessions stay within
  uint64_t min_reports = 0;

  bool any() const { return crash_rate || crash_increase || error_rate || update_failures || wait; }
};

struct HealthVerdict {
  std::vector<std::string> breaches;
  std::vector<std::string> shortages;  // why a limit cannot be judged yet
};

HealthVerdict judge_health(const ReleaseHealth& release, const ReleaseHealth& baseline, const HealthLimits& limits);

std::string format_percent(double share);

}  // namespace sprout::ops
