#include "core/units.hpp"

#include <fmt/chrono.h>

namespace sprout {

std::string format_size(uint64_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (bytes < 1000) return fmt::format("{} B", bytes);
  if (size < 999.95e3) return fmt::format("{:.1f} KB", size / 1e3);
  if (size < 999.95e6) return fmt::format("{:.1f} MB", size / 1e6);
  return fmt::format("{:.2f} GB", size / 1e9);
}

std::string format_duration(Seconds duration) {
  const double seconds = duration.count();
  if (seconds < 10) return fmt::format("{:.1f} s", seconds);
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  if (seconds < 7200) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

std::string format_time(int64_t unix_seconds) {
  // By its fields, as fmt's own way would link all of std::locale into the starter.
  const std::tm time = fmt::gmtime(static_cast<std::time_t>(unix_seconds));
  return fmt::format("{:04}-{:02}-{:02} {:02}:{:02} UTC", time.tm_year + 1900, time.tm_mon + 1, time.tm_mday,
                     time.tm_hour, time.tm_min);
}

int64_t unix_time() { return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now()); }

}  // namespace sprout
