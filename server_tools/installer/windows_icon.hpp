#pragma once

#include "core/bytes.hpp"

namespace sprout::ops {

// The 64-bit Windows program with this PNG as its icon. Its manifest stays, and it can be signed afterwards.
Bytes with_icon(ByteView program, ByteView png);

}  // namespace sprout::ops
