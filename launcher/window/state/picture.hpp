#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/bytes.hpp"

namespace sprout::launcher::window {

struct Picture {
  using Pixel = std::array<uint8_t, 4>;  // red, green, blue, alpha

  int width = 0;
  int height = 0;
  std::vector<Pixel> pixels;

  Picture() = default;
  Picture(int columns, int rows) : width(columns), height(rows), pixels(static_cast<size_t>(columns) * rows) {}

  bool empty() const { return pixels.empty(); }
  Pixel& at(int x, int y) { return pixels[static_cast<size_t>(y) * width + x]; }
  const Pixel& at(int x, int y) const { return pixels[static_cast<size_t>(y) * width + x]; }
};

// A PNG or a JPEG. Empty if it is neither, or is damaged or huge: the window then does without.
Picture decode_picture(ByteView bytes);
// The middle of the picture, scaled to fill that size exactly.
Picture cover(const Picture& picture, int width, int height);

}  // namespace sprout::launcher::window
