#pragma once

#include "core/format/delivery.hpp"
#include "core/format/json.hpp"

namespace sprout {

SPROUT_JSON(Delivery, mirrors, reports)

}  // namespace sprout
