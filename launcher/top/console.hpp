#pragma once

#include "launcher/top/probe.hpp"

namespace sprout::launcher {

// Fills the terminal with the probe's view and takes keys, until the user quits or `stop`.
void run_console(Probe& probe, const std::string& first_message, const std::stop_token& stop);

}  // namespace sprout::launcher
