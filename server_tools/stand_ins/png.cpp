#include "server_tools/stand_ins/png.hpp"

#include <png.h>

#include <algorithm>
#include <cstring>

#include "core/error.hpp"
#include "server_tools/stand_ins/palette.hpp"

namespace sprout::ops {
namespace {

// What a stand-in shares with its original.
struct Traits {
  ImageSize size;
  bool grey = false;
  bool alpha = false;
  png_fixed_point gamma = 0;
};

[[noreturn]] void on_error(png_structp /*png*/, png_const_charp cause) {
  fail(Fault::invalid, "it is a damaged PNG image ({})", cause);
}

void on_warning(png_structp /*png*/, png_const_charp /*cause*/) {}

void on_read(png_structp png, png_bytep out, size_t size) {
  ByteView& rest = *static_cast<ByteView*>(png_get_io_ptr(png));
  if (size > rest.size()) png_error(png, "cut short");
  std::memcpy(out, rest.data(), size);
  rest.remove_prefix(size);
}

void on_write(png_structp png, png_bytep bytes, size_t size) {
  static_cast<Bytes*>(png_get_io_ptr(png))->append(reinterpret_cast<const char*>(bytes), size);
}

struct Reader {
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, on_error, on_warning);
  png_infop info = png_create_info_struct(png);
  ~Reader() { png_destroy_read_struct(&png, &info, nullptr); }
};

struct Writer {
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, on_error, on_warning);
  png_infop info = png_create_info_struct(png);
  ~Writer() { png_destroy_write_struct(&png, &info); }
};

Traits read_traits(const Reader& in) {
  png_read_info(in.png, in.info);
  const int type = png_get_color_type(in.png, in.info);
  Traits traits{.size = {png_get_image_width(in.png, in.info), png_get_image_height(in.png, in.info)},
                .grey = (type & PNG_COLOR_MASK_COLOR) == 0,
                .alpha = (type & PNG_COLOR_MASK_ALPHA) != 0 || png_get_valid(in.png, in.info, PNG_INFO_tRNS) != 0};
  png_get_gAMA_fixed(in.png, in.info, &traits.gamma);
  check_image_size(traits.size);
  return traits;
}

Image read_shrunk(const Reader& in, ImageSize size, ImageSize reduced) {
  png_set_expand(in.png);
  png_set_strip_16(in.png);
  png_set_gray_to_rgb(in.png);
  png_set_add_alpha(in.png, 255, PNG_FILLER_AFTER);
  png_read_update_info(in.png, in.info);
  Shrinker shrinker(size, reduced);
  std::vector<Pixel> row(size.width);
  const auto read_pass = [&](uint32_t left, uint32_t top, uint32_t across, uint32_t down) {
    for (uint32_t y = top; y < size.height && left < size.width; y += down) {
      png_read_row(in.png, reinterpret_cast<png_bytep>(row.data()), nullptr);
      shrinker.add(row, y, left, across);
    }
  };
  if (png_get_interlace_type(in.png, in.info) == PNG_INTERLACE_NONE) {
    read_pass(0, 0, 1, 1);
  } else {
    for (int pass = 0; pass < PNG_INTERLACE_ADAM7_PASSES; ++pass) {
      read_pass(PNG_PASS_START_COL(pass), PNG_PASS_START_ROW(pass), PNG_PASS_COL_OFFSET(pass),
                PNG_PASS_ROW_OFFSET(pass));
    }
  }
  return shrinker.finish();
}

void write_header(const Writer& out, const Traits& traits, const std::vector<Pixel>& colours) {
  const int grey_type = traits.alpha ? PNG_COLOR_TYPE_GRAY_ALPHA : PNG_COLOR_TYPE_GRAY;
  png_set_IHDR(out.png, out.info, traits.size.width, traits.size.height, traits.grey ? 8 : 4,
               traits.grey ? grey_type : PNG_COLOR_TYPE_PALETTE, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
               PNG_FILTER_TYPE_DEFAULT);
  if (traits.gamma > 0) png_set_gAMA_fixed(out.png, out.info, traits.gamma);
  if (!traits.grey) {
    std::vector<png_color> palette;
    std::vector<png_byte> alphas;
    for (const Pixel& colour : colours) {
      palette.push_back({colour[0], colour[1], colour[2]});
      alphas.push_back(colour[kAlpha]);
    }
    png_set_PLTE(out.png, out.info, palette.data(), static_cast<int>(palette.size()));
    if (traits.alpha) png_set_tRNS(out.png, out.info, alphas.data(), static_cast<int>(alphas.size()), nullptr);
  }
  png_write_info(out.png, out.info);
  png_set_packing(out.png);
}

// One row of the file from one row of `indexes`, each repeated as often as the file's width calls for.
std::vector<png_byte> make_row(const Traits& traits, const PaletteImage& image, std::span<const uint8_t> indexes) {
  std::vector<png_byte> row;
  for (uint64_t x = 0; x < traits.size.width; ++x) {
    const uint8_t index = indexes[x * indexes.size() / traits.size.width];
    row.push_back(traits.grey ? image.colours[index][0] : index);
    if (traits.grey && traits.alpha) row.push_back(image.colours[index][kAlpha]);
  }
  return row;
}

// Enlarges by repeating pixels, which costs PNG almost nothing, where smooth slopes would cost many times the bytes.
Bytes write_png(const Image& image, const Traits& traits) {
  const PaletteImage reduced = reduce_colours(image);
  Bytes file;
  const Writer out;
  png_set_write_fn(out.png, &file, on_write, nullptr);
  png_set_compression_strategy(out.png, 0);
  png_set_filter(out.png, 0, PNG_FILTER_NONE | PNG_FILTER_UP);
  write_header(out, traits, reduced.colours);
  uint32_t y = 0;
  for (uint64_t from = 0; from < image.size.height; ++from) {
    const auto row = make_row(traits, reduced, {&reduced.indexes[from * image.size.width], image.size.width});
    for (int filter = PNG_FILTER_NONE; uint64_t{y} * image.size.height / traits.size.height == from; ++y) {
      if (y > 0) png_set_filter(out.png, 0, filter);
      png_write_row(out.png, row.data());
      filter = PNG_FILTER_UP;
    }
  }
  png_write_end(out.png, nullptr);
  return file;
}

}  // namespace

Bytes png_stand_in(ByteView file, const StandInRule& rule) {
  const Reader in;
  png_set_read_fn(in.png, &file, on_read);
  Traits traits = read_traits(in);
  const Image image = read_shrunk(in, traits.size, reduced_size(traits.size, rule.pixels));
  if (rule.kind == StandInRule::Kind::smaller_image) traits.size = image.size;
  return write_png(image, traits);
}

Image decode_png(ByteView file, ImageSize at_most) {
  const Reader in;
  png_set_read_fn(in.png, &file, on_read);
  const ImageSize size = read_traits(in).size;
  return read_shrunk(in, size, size.within(at_most));
}

Bytes encode_png(const Image& image) {
  const bool opaque = std::ranges::all_of(image.pixels, [](const Pixel& pixel) { return pixel[kAlpha] == 255; });
  Bytes file;
  const Writer out;
  png_set_write_fn(out.png, &file, on_write, nullptr);
  png_set_IHDR(out.png, out.info, image.size.width, image.size.height, 8,
               opaque ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGBA, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
               PNG_FILTER_TYPE_DEFAULT);
  png_write_info(out.png, out.info);
  if (opaque) png_set_filler(out.png, 0, PNG_FILLER_AFTER);
  for (size_t at = 0; at < image.pixels.size(); at += image.size.width) png_write_row(out.png, image.pixels[at].data());
  png_write_end(out.png, nullptr);
  return file;
}

}  // namespace sprout::ops
