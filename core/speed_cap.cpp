#include "core/speed_cap.hpp"

#include "core/error.hpp"
#include "core/path.hpp"

namespace sprout {

uint64_t parse_speed_cap(std::string_view text) {
  if (fold(text) == "none") return 0;
  const uint64_t cap = parse_rate(text);
  if (cap < kLowestSpeedCap) {
    fail(Fault::invalid, "'{}' is below the lowest speed cap, {}; write it like 500KB/s, or 'none' for no cap", text,
         format_speed_cap(kLowestSpeedCap));
  }
  return cap;
}

std::string format_speed_cap(uint64_t cap) { return cap == 0 ? "none" : format_size(cap) + "/s"; }

}  // namespace sprout
