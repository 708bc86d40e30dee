#pragma once

#include <string>

namespace sprout::launcher {

// Adds a command's failure to the log of the install in `folder`, if there is one.
void log_failure(const std::string& folder, const std::string& message);

}  // namespace sprout::launcher
