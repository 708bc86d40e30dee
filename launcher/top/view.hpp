#pragma once

#include <vector>

#include "core/format/json.hpp"

// What `sprout top` sees, as text.
namespace sprout::launcher {

// The debug switches that are on, whoever holds them; empty if none is.
std::string describe_switches(const Json& limits);
// At most `rows` lines where that leaves room for the figures. No line can steer a terminal.
std::vector<std::string> describe_top(const Json& seen, size_t rows);
std::string describe_top_briefly(const Json& seen);
std::string describe_eviction(uint64_t bytes);

}  // namespace sprout::launcher
