#pragma once

#include <map>

#include "server_tools/split/scene.hpp"

namespace sprout::ops {

using Cell = std::pair<int32_t, int32_t>;  // along X and Z

// Each object by its top node, which takes all below it along.
struct Placement {
  std::vector<size_t> base;
  std::map<Cell, std::vector<size_t>> cells;
};

// An object goes to the cell of its bounding box's centre, or to the base world if it is wider or deeper than
// `largest`. A node that only groups others is opened when the group is that large.
Placement place_objects(const Scene& scene, double cell_size, double largest);

}  // namespace sprout::ops
