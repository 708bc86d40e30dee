#pragma once

#include "../jpeg.hpp"
#include "../world_files.hpp"

// The world as a function of place. No two cells are alike.
namespace meadow {

// At full detail.
Picture paint_cell(int x, int y);
std::vector<Prop> furnish_cell(int x, int y);
std::vector<Corner> sculpt(Model model);

}  // namespace meadow
