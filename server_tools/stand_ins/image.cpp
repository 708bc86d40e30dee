#include "server_tools/stand_ins/image.hpp"

#include <algorithm>
#include <bit>

#include "core/error.hpp"

namespace sprout::ops {
namespace {

constexpr uint64_t kMaxPixels = uint64_t{16'384} * 16'384;

// Invisible pixels barely tint their neighbours. Yet they count a little, as many textures keep data under zero alpha.
constexpr uint64_t weight(uint64_t alpha, uint64_t count) { return 4 * alpha + count; }

// The two samples around a position, and how near it is to the second, out of 256.
struct Between {
  size_t low;
  size_t high;
  uint32_t share;
};

Between locate(uint32_t position, uint32_t stretched, uint32_t original) {
  const uint64_t centre = (uint64_t{position} * 256 + 128) * original / stretched;
  const uint64_t at = std::max<uint64_t>(centre, 128) - 128;
  return {at / 256, std::min<size_t>(at / 256 + 1, original - 1), static_cast<uint32_t>(at % 256)};
}

Pixel blend(Pixel low, Pixel high, uint32_t share) {
  for (size_t c = 0; c < low.size(); ++c) {
    low[c] = static_cast<uint8_t>((low[c] * (256 - share) + high[c] * share + 128) / 256);
  }
  return low;
}

}  // namespace

void check_image_size(ImageSize size) {
  if (std::max(size.width, size.height) > kMaxImageSide || uint64_t{size.width} * size.height > kMaxPixels) {
    fail(Fault::invalid, "its {} x {} pixels are over the limit of {} a side or {} in all", size.width, size.height,
         kMaxImageSide, kMaxPixels);
  }
}

ImageSize reduced_size(ImageSize size, uint32_t pixels) {
  const uint32_t longest = std::max(size.width, size.height);
  if (longest <= pixels) return size;
  if (std::has_single_bit(size.width) && std::has_single_bit(size.height)) pixels = std::bit_floor(pixels);
  const auto scale = [&](uint64_t side) {
    return std::max<uint32_t>(1, static_cast<uint32_t>((side * pixels + longest / 2) / longest));
  };
  return {scale(size.width), scale(size.height)};
}

Shrinker::Shrinker(ImageSize from, ImageSize to) : from_(from), to_(to), sums_(to.area()) {
  for (uint64_t column = 1; column <= to.width; ++column) {
    column_ends_.push_back(static_cast<uint32_t>((column * from.width + to.width - 1) / to.width));
  }
}

void Shrinker::add(std::span<const Pixel> pixels, uint32_t y, uint32_t first, uint32_t step) {
  Sum* out = &sums_[uint64_t{y} * to_.height / from_.height * to_.width];
  const Pixel* pixel = pixels.data();
  uint32_t x = first;
  for (const uint32_t end : column_ends_) {
    Sum sum = *out;
    for (; x < end; x += step, ++pixel) {
      const uint64_t pull = weight((*pixel)[kAlpha], 1);
      sum.colour[0] += (*pixel)[0] * pull;
      sum.colour[1] += (*pixel)[1] * pull;
      sum.colour[2] += (*pixel)[2] * pull;
      sum.alpha += (*pixel)[kAlpha];
      ++sum.count;
    }
    *out++ = sum;
  }
}

Image Shrinker::finish() const {
  const auto mean = [](uint64_t total, uint64_t count) { return static_cast<uint8_t>((total + count / 2) / count); };
  Image image{to_, {}};
  image.pixels.reserve(sums_.size());
  for (const Sum& sum : sums_) {
    const uint64_t pull = weight(sum.alpha, sum.count);
    image.pixels.push_back(
        {mean(sum.colour[0], pull), mean(sum.colour[1], pull), mean(sum.colour[2], pull), mean(sum.alpha, sum.count)});
  }
  return image;
}

void stretch_row(const Image& image, ImageSize size, uint32_t y, std::span<Pixel> out) {
  const size_t width = image.size.width;
  const Between rows = locate(y, size.height, image.size.height);
  std::vector<Pixel> row(width);
  for (size_t x = 0; x < width; ++x) {
    row[x] = blend(image.pixels[rows.low * width + x], image.pixels[rows.high * width + x], rows.share);
  }
  for (uint32_t x = 0; x < size.width; ++x) {
    const Between columns = locate(x, size.width, image.size.width);
    out[x] = blend(row[columns.low], row[columns.high], columns.share);
  }
}

}  // namespace sprout::ops
