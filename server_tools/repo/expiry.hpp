#pragma once

#include "core/format/channel.hpp"

namespace sprout::ops {

// What ops must see to in these channels before players do: expiry, a grant's end, and a key that is overdue.
std::vector<std::string> expiry_warnings(const std::vector<Channel>& channels, int64_t now);

}  // namespace sprout::ops
