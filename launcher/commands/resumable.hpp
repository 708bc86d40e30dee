#pragma once

#include "core/error.hpp"
#include "launcher/commands/terminal.hpp"

namespace sprout::launcher {

// Runs a command's long action, which Ctrl-C or an outage stops with all that it has done saved.
template <class Action>
auto resumable(const Action& action) {
  const std::stop_source interrupts = catch_interrupts();
  try {
    return action();
  } catch (const Error& error) {
    if (error.fault() == Fault::network || error.fault() == Fault::timeout) {
      fail(error.fault(), "{}; run the same command again to resume", error.what());
    }
    if (error.fault() != Fault::cancelled || !interrupts.stop_requested()) throw;
    fail(Fault::cancelled, "stopped; run the same command again to resume");
  }
}

}  // namespace sprout::launcher
