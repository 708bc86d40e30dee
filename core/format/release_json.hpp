#pragma once

#include "core/format/json.hpp"
#include "core/format/programs_ref.hpp"
#include "core/format/release.hpp"

namespace sprout {

SPROUT_JSON(ReleaseRef, version, release, layout)
SPROUT_JSON(ProgramsRef, hash, pack, size)

}  // namespace sprout
