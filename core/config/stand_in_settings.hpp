#pragma once

#include "core/config/config.hpp"
#include "core/config/setting.hpp"

namespace sprout {

// A rule's `stand_in`: one level or a list of them.
Ladder read_ladder(const Setting& setting);
// Refuses text with a mistyped field.
void check_fields(const Setting& setting);

}  // namespace sprout
