#pragma once

#include "core/units.hpp"

// A limit on download speed as people type and read it: a rate, or "none", which is 0.
namespace sprout {

// Below it, a request's headers would be a large share of the traffic.
inline constexpr uint64_t kLowestSpeedCap = 5'000;

uint64_t parse_speed_cap(std::string_view text);
std::string format_speed_cap(uint64_t cap);

}  // namespace sprout
