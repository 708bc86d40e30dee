#pragma once

#include "server_tools/stand_ins/image.hpp"

namespace sprout::ops {

inline uint32_t mip_side(uint32_t side, uint32_t mip) { return std::max(1U, side >> mip); }

// How many of a texture's `mips` levels to drop, for a longest side of at most `pixels`. Direct3D wants whole blocks
// in the top level, so that may stay larger.
uint32_t mips_to_drop(ImageSize size, uint32_t mips, ImageSize block, uint32_t pixels);

}  // namespace sprout::ops
