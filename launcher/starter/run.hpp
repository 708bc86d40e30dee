#pragma once

#include <optional>

#include "core/os/process.hpp"
#include "launcher/starter/starter.hpp"

// Running the programs that lie in a folder.
namespace sprout::starter {

// Call it once, first: a request to end this process then goes to the program that it runs.
void pass_on_end_requests();
int run_on_terminal(const std::string& folder, const Words& arguments);
// Empty if the window cannot open here, for want of a display or of the system's libraries for one.
std::optional<os::Ending> run_window(const std::string& folder, const Words& arguments);

}  // namespace sprout::starter
