#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

// Quantities as people type and read them. KB, MB and GB are decimal; KiB, MiB and GiB are binary.
namespace sprout {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

uint64_t parse_size(std::string_view text);                       // "30MB", "1.5 GB", "4096"
uint64_t parse_rate(std::string_view text);                       // "100KB/s", "10Mbit/s"; in bytes a second
std::chrono::milliseconds parse_duration(std::string_view text);  // "80ms", "5s", "10min", "2h", "90d"

std::string format_size(uint64_t bytes);
std::string format_duration(Seconds duration);
std::string format_time(int64_t unix_seconds);  // UTC
int64_t unix_time();

}  // namespace sprout
