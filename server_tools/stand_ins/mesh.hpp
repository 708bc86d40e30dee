#pragma once

#include "core/config/config.hpp"

namespace sprout::ops {

// The same scene, with fewer triangles and smaller embedded images. The file must hold its own geometry.
Bytes mesh_stand_in(ByteView file, const StandInRule& rule);

}  // namespace sprout::ops
