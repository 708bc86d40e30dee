#pragma once

#include "core/config/config.hpp"
#include "core/config/setting.hpp"

namespace sprout {

// One [[rule]] table, of a config that lies in `folder`.
Rule read_rule(const Setting& table, const std::string& folder);
// Sorted, with none twice.
std::vector<std::string> read_tags(const Setting& setting);

}  // namespace sprout
