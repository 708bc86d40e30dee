#pragma once

#include "core/codec/transform.hpp"
#include "core/config/config.hpp"

namespace sprout::ops {

// Those that sprout.toml leaves on. Refuses a name that no transform has.
std::vector<const Transform*> choose_transforms(const Config& config);

}  // namespace sprout::ops
