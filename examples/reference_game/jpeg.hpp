#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace meadow {

struct Picture {
  Picture(int columns, int rows) : width(columns), height(rows), rgb(size_t{3} * columns * rows) {}
  uint8_t* at(int x, int y) { return &rgb[3 * (size_t{1} * y * width + x)]; }
  const uint8_t* at(int x, int y) const { return &rgb[3 * (size_t{1} * y * width + x)]; }

  int width;
  int height;
  std::vector<uint8_t> rgb;
};

struct Part {
  int left;
  int top;
  int width;
  int height;
};

// Sprout has verified the bytes, so libjpeg is left to end the program if they are no JPEG.
Picture decode_jpeg(std::string_view bytes);
std::string encode_jpeg(const Picture& picture, Part part, int quality);

}  // namespace meadow
