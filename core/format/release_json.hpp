#pragma once

#include "core/format/json.hpp"
#include "core/format/release.hpp"

namespace sprout {

SPROUT_JSON(ReleaseRef, version, release, layout)

}  // namespace sprout
