#include "core/os/nearby_paths.hpp"

namespace sprout::os {

NearbyPaths::NearbyPaths() = default;
NearbyPaths::~NearbyPaths() = default;

}  // namespace sprout::os
