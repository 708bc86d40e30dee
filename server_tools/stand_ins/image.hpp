#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace sprout::ops {

struct ImageSize {
  uint32_t width = 0;
  uint32_t height = 0;

  size_t area() const { return size_t{width} * height; }
  ImageSize within(ImageSize most) const { return {std::min(width, most.width), std::min(height, most.height)}; }
  bool operator==(const ImageSize&) const = default;
};

using Pixel = std::array<uint8_t, 4>;  // red, green, blue, alpha
inline constexpr size_t kAlpha = 3;
inline constexpr uint32_t kMaxImageSide = 65'500;

struct Image {
  ImageSize size;
  std::vector<Pixel> pixels;  // row by row, from the top
};

// Refuses an image too large to decode in bounded time.
void check_image_size(ImageSize size);
// `size` with its longest side at most `pixels`. Keeps the aspect, and powers of two stay so.
ImageSize reduced_size(ImageSize size, uint32_t pixels);

// Averages an image down while it is being decoded, so that the whole is never in memory.
class Shrinker {
 public:
  Shrinker(ImageSize from, ImageSize to);

  // Takes the pixels `first`, `first + step`, ... of row `y`. Each pixel must come once, in any order.
  void add(std::span<const Pixel> pixels, uint32_t y, uint32_t first = 0, uint32_t step = 1);
  Image finish() const;

 private:
  struct Sum {
    std::array<uint64_t, kAlpha> colour{};  // weighted
    uint64_t alpha = 0;
    uint64_t count = 0;
  };

  ImageSize from_;
  ImageSize to_;
  std::vector<uint32_t> column_ends_;  // for each column of the result, the first source column past it
  std::vector<Sum> sums_;
};

// Row `y` of the opaque `image` stretched smoothly to `size`.
void stretch_row(const Image& image, ImageSize size, uint32_t y, std::span<Pixel> out);

}  // namespace sprout::ops
