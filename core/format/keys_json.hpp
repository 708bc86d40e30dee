#pragma once

#include "core/format/json.hpp"
#include "core/format/keys.hpp"

namespace sprout {

SPROUT_JSON(Grant, repo, number, root, next_root, publishers, expires, last_theft, signature)

}  // namespace sprout
