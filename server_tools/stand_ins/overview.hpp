#pragma once

#include <string>

#include "server_tools/stand_ins/image.hpp"

namespace sprout::ops {

// One image of a whole world, for drawing far terrain.
struct Overview {
  Image image;  // x grows to the right and y downwards; where there is no cell it is transparent
  int64_t first_x = 0;
  int64_t first_y = 0;
  size_t cells = 0;
};

// Bakes the PNG and JPEG files that a pattern such as "cells/{x}_{y}.png" names, at `pixels` a side for each.
Overview bake_overview(const std::string& pattern, uint32_t pixels);

}  // namespace sprout::ops
