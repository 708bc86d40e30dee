#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace sprout::ops {

// The seconds for which a CDN may reuse a reply with this Cache-Control header. Empty if it is left to guess.
std::optional<int64_t> shared_lifetime(const std::string& cache_control);

}  // namespace sprout::ops
