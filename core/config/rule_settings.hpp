#pragma once

#include "core/config/config.hpp"
#include "core/config/setting.hpp"

namespace sprout {

// One [[rule]] table.
Rule read_rule(const Setting& table);
// Sorted, with none twice.
std::vector<std::string> read_tags(const Setting& setting);

}  // namespace sprout
