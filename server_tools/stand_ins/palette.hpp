#pragma once

#include "server_tools/stand_ins/image.hpp"

namespace sprout::ops {

struct PaletteImage {
  std::vector<Pixel> colours;
  std::vector<uint8_t> indexes;  // one for each pixel
};

// Median cut, to as few colours as still show the picture. Opaque pixels stay opaque, and invisible ones invisible.
PaletteImage reduce_colours(const Image& image);

}  // namespace sprout::ops
