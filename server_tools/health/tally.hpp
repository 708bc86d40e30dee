#pragma once

#include <map>
#include <set>

#include "core/format/health_report.hpp"

namespace sprout::ops {

using Counts = std::map<std::string, uint64_t>;

// The most frequent first.
std::vector<std::pair<std::string, uint64_t>> commonest(const Counts& counts, size_t limit);

// What players reported of one release.
struct ReleaseHealth {
  uint64_t sessions = 0;
  uint64_t crashes = 0;
  uint64_t errors = 0;   // sessions that ended with another exit code than 0
  uint64_t updates = 0;  // attempts, with first installs
  uint64_t failed_updates = 0;
  Counts failures;  // by kind
  Counts crashes_by_platform;
  Counts missed;                        // sessions that named each file
  std::map<uint64_t, uint64_t> waited;  // sessions by their coarse milliseconds

  uint64_t reports() const { return sessions + updates; }
  // Shares from 0 to 1; 0 where there is no report.
  double crash_rate() const;
  double error_rate() const;
  double update_failure_rate() const;
  // The seconds of waiting that this share of sessions stayed within.
  double wait_within(double wanted) const;
};

// Adds reports up in bounded memory: where there are too many names, as anyone can make them up, the rarest go.
class HealthTally {
 public:
  // These releases are never dropped.
  explicit HealthTally(std::set<std::string> kept) : kept_(std::move(kept)) {}

  void add(const HealthReport& report);
  const std::map<std::string, ReleaseHealth>& releases() const { return releases_; }
  // The reports of the releases that were dropped.
  uint64_t dropped() const { return dropped_; }

 private:
  void drop_rare_releases();

  std::set<std::string> kept_;
  std::map<std::string, ReleaseHealth> releases_;
  uint64_t dropped_ = 0;
};

}  // namespace sprout::ops
