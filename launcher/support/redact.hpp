#pragma once

#include <string>

namespace sprout::launcher {

// One line as it may be sent to a stranger: with no user or password of an address, and ~ for the folder `home`.
std::string redact(std::string_view line, std::string home);

}  // namespace sprout::launcher
