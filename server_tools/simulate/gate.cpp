#include "server_tools/simulate/gate.hpp"

#include "core/printable.hpp"

namespace sprout::ops::simulation {

std::vector<std::string> find_failures(const Outcome& outcome, const Limits& limits) {
  std::vector<std::string> failures;
  const auto check = [&](const std::string& what, Seconds time, std::string_view option,
                         std::optional<Clock::duration> limit) {
    if (!limit || time <= *limit) return;
    failures.push_back(
        fmt::format("{} {:.2f} s, and {} is {:g} s", what, time.count(), option, Seconds(*limit).count()));
  };
  check("first play takes", outcome.first_play.time, "--max-first-play", limits.first_play);
  for (const Play& play : outcome.plays) {
    const std::string name = printable(play.script.name);
    check(name + " waits", play.waited, "--max-wait", limits.wait);
    check(name + " stalls for", play.longest_stall, "--max-stall", limits.stall);
    check(name + " is on stand-ins for", play.on_stand_ins, "--max-stand-ins", limits.stand_ins);
  }
  return failures;
}

}  // namespace sprout::ops::simulation
