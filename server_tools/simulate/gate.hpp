#pragma once

#include "server_tools/simulate/simulate.hpp"

namespace sprout::ops::simulation {

// A release fails if it passes one of these, in any trace.
struct Limits {
  std::optional<Clock::duration> first_play;
  std::optional<Clock::duration> wait;
  std::optional<Clock::duration> stall;
  std::optional<Clock::duration> stand_ins;

  bool any() const { return first_play || wait || stall || stand_ins; }
};

// A sentence for each limit that is passed.
std::vector<std::string> find_failures(const Outcome& outcome, const Limits& limits);

}  // namespace sprout::ops::simulation
