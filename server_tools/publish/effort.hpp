#pragma once

#include <cstdint>

namespace sprout::ops {

// How much time a publish spends on making downloads smaller.
enum class Effort : uint8_t { fast, normal, max };

}  // namespace sprout::ops
