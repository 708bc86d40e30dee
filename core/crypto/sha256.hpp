#pragma once

#include "core/hash.hpp"

namespace sprout {

Hash sha256(ByteView bytes);

}  // namespace sprout
