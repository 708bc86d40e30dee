#pragma once

#include <cstdint>

// What the game and the program that makes its world agree on.
namespace meadow {

inline constexpr double kCellSize = 70;  // metres
inline constexpr int kPagesASide = 4;    // of a cell, at full detail
inline constexpr int kPagePixels = 128;
inline constexpr int kOverviewPixels = 16;  // a cell
inline constexpr double kPageSize = kCellSize / kPagesASide;

inline constexpr const char* kGroundPath = "ground/{x}_{y}.pages";  // JPEG pages
inline constexpr const char* kPropsPath = "props/{x}_{y}.props";    // an array of Prop
inline constexpr const char* kOverviewPath = "overview.jpg";

// Each is an array of Corner, three to a triangle, back to front.
inline constexpr const char* kModelPaths[] = {"models/pine",  "models/oak",    "models/birch", "models/rock",
                                              "models/house", "models/walker", "models/rider", nullptr};
enum Model : uint8_t { pine, oak, birch, rock, house, walker, rider };

struct Prop {
  uint8_t x;  // in 256ths of the cell
  uint8_t y;
  Model model;
  uint8_t size;  // 128 is as modelled
};

struct Corner {
  float x;  // metres to the right of the model's foot
  float y;  // and up
  uint8_t colour[4];
};

}  // namespace meadow
