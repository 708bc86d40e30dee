#pragma once

#include <string>
#include <string_view>

namespace sprout {

// Others' text as one line that cannot steer a terminal: '?' replaces each control character, each override of the
// writing direction, and each byte that is not UTF-8.
std::string printable(std::string_view text);

}  // namespace sprout
