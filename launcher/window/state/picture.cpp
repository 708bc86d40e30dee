#include "launcher/window/state/picture.hpp"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <csetjmp>
#include <cstdio>

// After cstdio, which it needs.
#include <jpeglib.h>

namespace sprout::launcher::window {
namespace {

constexpr uint64_t kMaxPixels = 40'000'000;

Picture decode_png(ByteView bytes) {
  png_image image{.version = PNG_IMAGE_VERSION};
  Picture picture;
  if (png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()) != 0 &&
      uint64_t{image.width} * image.height <= kMaxPixels) {
    picture = Picture(static_cast<int>(image.width), static_cast<int>(image.height));
    image.format = PNG_FORMAT_RGBA;
    if (png_image_finish_read(&image, nullptr, picture.pixels.data(), 0, nullptr) == 0) picture = {};
  }
  png_image_free(&image);
  return picture;
}

// libjpeg fails by a long jump, so nothing here has a destructor.
bool read_jpeg(jpeg_decompress_struct& reader, ByteView bytes, Picture& picture) {
  if (setjmp(*static_cast<std::jmp_buf*>(reader.client_data)) != 0) return false;
  jpeg_create_decompress(&reader);
  jpeg_mem_src(&reader, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_read_header(&reader, TRUE);
  if (uint64_t{reader.image_width} * reader.image_height > kMaxPixels) return false;
  reader.out_color_space = JCS_EXT_RGBA;
  jpeg_start_decompress(&reader);
  picture = Picture(static_cast<int>(reader.output_width), static_cast<int>(reader.output_height));
  for (int y = 0; y < picture.height; ++y) {
    JSAMPROW row = picture.at(0, y).data();
    jpeg_read_scanlines(&reader, &row, 1);
  }
  return true;
}

Picture decode_jpeg(ByteView bytes) {
  std::jmp_buf failed;
  jpeg_error_mgr errors{};
  jpeg_decompress_struct reader{.err = jpeg_std_error(&errors), .client_data = &failed};
  errors.error_exit = [](j_common_ptr from) { std::longjmp(*static_cast<std::jmp_buf*>(from->client_data), 1); };
  errors.output_message = [](j_common_ptr) {};
  Picture picture;
  if (!read_jpeg(reader, bytes, picture)) picture = {};
  jpeg_destroy_decompress(&reader);
  return picture;
}

struct Tap {
  int source;
  float weight;
};

// For each of `count` pixels, those of the source's `size` that it is made of: a tent, widened when shrinking.
std::vector<std::vector<Tap>> taps(int size, int count, float step) {
  const float reach = std::max(1.0F, step);
  std::vector<std::vector<Tap>> all(count);
  for (int i = 0; i < count; ++i) {
    const float middle =
        static_cast<float>(size - 1) / 2 + (static_cast<float>(i) - static_cast<float>(count - 1) / 2) * step;
    for (auto source = static_cast<int>(std::ceil(middle - reach)); static_cast<float>(source) < middle + reach;
         ++source) {
      all[i].push_back({std::clamp(source, 0, size - 1), reach - std::abs(static_cast<float>(source) - middle)});
    }
  }
  return all;
}

// Weighted by alpha, so that the colour of clear pixels does not show at edges.
Picture::Pixel blend(const Picture& picture, const std::vector<Tap>& columns, const std::vector<Tap>& rows) {
  std::array<float, 3> sum{};
  float opaque = 0;
  float whole = 0;
  for (const Tap& row : rows) {
    for (const Tap& column : columns) {
      const Picture::Pixel& pixel = picture.at(column.source, row.source);
      const float weight = row.weight * column.weight * static_cast<float>(pixel[3]);
      for (size_t i = 0; i < sum.size(); ++i) sum[i] += weight * static_cast<float>(pixel[i]);
      opaque += weight;
      whole += row.weight * column.weight;
    }
  }
  if (opaque <= 0) return {};
  const auto byte = [](float value) { return static_cast<uint8_t>(std::lround(value)); };
  return {byte(sum[0] / opaque), byte(sum[1] / opaque), byte(sum[2] / opaque), byte(opaque / whole)};
}

}  // namespace

Picture decode_picture(ByteView bytes) {
  return bytes.starts_with("\xFF\xD8") ? decode_jpeg(bytes) : decode_png(bytes);
}

Picture cover(const Picture& picture, int width, int height) {
  if (picture.empty() || (picture.width == width && picture.height == height)) return picture;
  const float step = std::min(static_cast<float>(picture.width) / static_cast<float>(width),
                              static_cast<float>(picture.height) / static_cast<float>(height));
  const auto columns = taps(picture.width, width, step);
  const auto rows = taps(picture.height, height, step);
  Picture result(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) result.at(x, y) = blend(picture, columns[x], rows[y]);
  }
  return result;
}

}  // namespace sprout::launcher::window
