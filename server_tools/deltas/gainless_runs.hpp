#pragma once

#include "server_tools/deltas/grouping.hpp"

namespace sprout::ops::deltas {

// Passes deltas on, except long runs that are hardly smaller than their chunks, where those lie together in the
// ordinary packs. New art then is not stored twice, and costs a player one more request for each run.
class GainlessRuns {
 public:
  GainlessRuns(const Change& change, std::function<void(const MadeDelta&)> keep);

  void add(MadeDelta delta);
  void finish();

 private:
  const Content& fresh_;
  std::function<void(const MadeDelta&)> keep_;
  uint64_t long_run_;
  std::vector<MadeDelta> held_;  // the run, until it is long
  uint64_t run_size_ = 0;
  Location last_;
};

}  // namespace sprout::ops::deltas
