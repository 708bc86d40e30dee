#pragma once

#include <stop_token>

#include "core/os/process.hpp"

namespace sprout::launcher {

// Turns Ctrl-C into a request to stop, for commands that must tidy up; a second one ends the program at once.
// Call it before any thread starts.
inline std::stop_source catch_interrupts() {
  std::stop_source source;
  os::on_interrupt([source]() mutable {
    if (!source.request_stop()) std::_Exit(130);
  });
  return source;
}

}  // namespace sprout::launcher
