#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sprout::ops {

inline constexpr const char* kTiesTable = "ties.csv";

struct SplitOptions {
  std::string scene;
  std::string out;  // a new or empty folder
  double cell_size = 0;
  double largest = 0;  // the widest object that a cell takes
};

struct SplitFile {
  std::string path;  // in the output folder
  uint64_t size = 0;
  std::vector<std::string> objects;  // their names
  std::vector<std::string> resources;
};

struct Split {
  std::vector<SplitFile> files;  // the base world, and then the cells
  size_t other_scenes = 0;       // which are left out
};

// Writes base.glb, cells/{x}_{y}.glb, the images in textures/, and a table of which file needs which. After a failure
// it has written nothing.
Split split_scene(const SplitOptions& options);

}  // namespace sprout::ops
