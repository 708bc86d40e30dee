#pragma once

#include <cstdint>
#include <string>

namespace sprout::ops {

// An ISO 8601 time with its zone, as seconds since 1970.
int64_t parse_time(const std::string& text);
// How long a signature lasts, such as "90d", in seconds.
int64_t parse_lifetime(const std::string& text);

}  // namespace sprout::ops
