#pragma once

#include <cstdint>
#include <string_view>

namespace sprout::ops {

// How much time a publish spends on making downloads smaller.
enum class Effort : uint8_t { fast, normal, max };

// One of the three names.
inline Effort parse_effort(std::string_view name) {
  if (name == "normal") return Effort::normal;
  return name == "fast" ? Effort::fast : Effort::max;
}

}  // namespace sprout::ops
