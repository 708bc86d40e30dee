#include "server_tools/stand_ins/stand_in.hpp"

#include <gtest/gtest.h>
#include <png.h>
#include <rapidcheck/gtest.h>

#include <jpeglib.h>

#include "server_tools/stand_ins/jpeg.hpp"
#include "server_tools/stand_ins/palette.hpp"
#include "server_tools/stand_ins/png.hpp"
#include "tests/support/support.hpp"

namespace sprout::ops {
namespace {

using Kind = StandInRule::Kind;
using test::fails;
using testing::Each;

const StandInRule kSmaller{.kind = Kind::smaller_image, .pixels = 16};
const StandInRule kBlurred{.kind = Kind::blurred_image, .pixels = 16};

// `samples` holds the rows as the format has them.
Bytes make_png(ImageSize size, int type, Bytes samples, int depth = 8, int interlace = PNG_INTERLACE_NONE) {
  Bytes file;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const auto write = [](png_structp to, png_bytep bytes, size_t count) {
    static_cast<Bytes*>(png_get_io_ptr(to))->append(bytes, bytes + count);
  };
  png_set_write_fn(png, &file, write, nullptr);
  png_set_IHDR(png, info, size.width, size.height, depth, type, interlace, 0, 0);
  std::vector<png_bytep> rows;
  for (size_t at = 0; at < samples.size(); at += samples.size() / size.height) {
    rows.push_back(reinterpret_cast<png_bytep>(&samples[at]));
  }
  png_set_rows(png, info, rows.data());
  png_write_png(png, info, PNG_TRANSFORM_IDENTITY, nullptr);
  png_destroy_write_struct(&png, &info);
  return file;
}

Bytes repeated(ByteView unit, size_t count) {
  Bytes bytes;
  while (count-- > 0) bytes += unit;
  return bytes;
}

struct Decoded : Image {
  bool grey = false;
  bool alpha = false;
};

Decoded read_png(const Bytes& file) {
  png_image png{.version = PNG_IMAGE_VERSION};
  EXPECT_TRUE(png_image_begin_read_from_memory(&png, file.data(), file.size()));
  Decoded image{{{png.width, png.height}, std::vector<Pixel>(size_t{png.width} * png.height)},
                (png.format & PNG_FORMAT_FLAG_COLOR) == 0,
                (png.format & PNG_FORMAT_FLAG_ALPHA) != 0};
  png.format = PNG_FORMAT_RGBA;
  EXPECT_TRUE(png_image_finish_read(&png, nullptr, image.pixels.data(), 0, nullptr));
  return image;
}

// Bright above and dark below.
Bytes make_jpeg(ImageSize size, J_COLOR_SPACE colours) {
  jpeg_compress_struct jpeg{};
  jpeg_error_mgr errors{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_compress(&jpeg);
  Bytes file(size.area() * 4 + 4096, '\0');
  auto* buffer = reinterpret_cast<unsigned char*>(file.data());
  auto used = static_cast<unsigned long>(file.size());
  jpeg_mem_dest(&jpeg, &buffer, &used);
  jpeg.image_width = size.width;
  jpeg.image_height = size.height;
  jpeg.input_components = 3;
  jpeg.in_color_space = JCS_RGB;
  jpeg_set_defaults(&jpeg);
  jpeg_set_colorspace(&jpeg, colours);
  jpeg_simple_progression(&jpeg);
  jpeg_start_compress(&jpeg, TRUE);
  for (uint32_t y = 0; y < size.height; ++y) {
    std::vector<JSAMPLE> row(size.width * 3, y < size.height / 2 ? 200 : 40);
    JSAMPROW samples = row.data();
    jpeg_write_scanlines(&jpeg, &samples, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  return file.substr(0, used);
}

Decoded read_jpeg(const Bytes& file) {
  jpeg_decompress_struct jpeg{};
  jpeg_error_mgr errors{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_decompress(&jpeg);
  jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(file.data()), static_cast<unsigned long>(file.size()));
  jpeg_read_header(&jpeg, TRUE);
  jpeg.out_color_space = JCS_EXT_RGBA;
  jpeg_start_decompress(&jpeg);
  const ImageSize size{jpeg.output_width, jpeg.output_height};
  Decoded image{{size, std::vector<Pixel>(size.area())}, jpeg.num_components == 1};
  for (uint32_t y = 0; y < size.height; ++y) {
    JSAMPROW samples = image.pixels[y * size.width].data();
    jpeg_read_scanlines(&jpeg, &samples, 1);
  }
  jpeg_destroy_decompress(&jpeg);
  return image;
}

TEST(StandIn, SizesKeepTheAspectAndPowersOfTwo) {
  EXPECT_EQ(reduced_size({1024, 512}, 100), (ImageSize{64, 32}));
  EXPECT_EQ(reduced_size({600, 900}, 90), (ImageSize{60, 90}));
  EXPECT_EQ(reduced_size({4096, 1}, 128), (ImageSize{128, 1}));
  EXPECT_EQ(reduced_size({30, 20}, 128), (ImageSize{30, 20}));
}

TEST(StandIn, APngKeepsItsKindOfChannels) {
  const std::vector<std::tuple<int, Bytes, Pixel>> cases = {{PNG_COLOR_TYPE_GRAY, "A", {65, 65, 65, 255}},
                                                            {PNG_COLOR_TYPE_GRAY_ALPHA, "AB", {65, 65, 65, 66}},
                                                            {PNG_COLOR_TYPE_RGB, "ABC", {65, 66, 67, 255}},
                                                            {PNG_COLOR_TYPE_RGBA, "ABC\xff", {65, 66, 67, 255}},
                                                            {PNG_COLOR_TYPE_RGBA, Bytes("ABC\0", 4), {65, 66, 67, 0}}};
  for (const auto& [type, samples, pixel] : cases) {
    const Decoded image = read_png(png_stand_in(make_png({64, 32}, type, repeated(samples, 64 * 32)), kSmaller));
    EXPECT_EQ(image.size, (ImageSize{16, 8}));
    EXPECT_EQ(image.grey, (type & PNG_COLOR_MASK_COLOR) == 0);
    EXPECT_EQ(image.alpha, (type & PNG_COLOR_MASK_ALPHA) != 0);
    EXPECT_THAT(image.pixels, Each(pixel));
  }
}

TEST(StandIn, InvisiblePixelsDoNotTintVisibleOnes) {
  const Bytes red_and_hidden_green("\xff\0\0\xff\0\xff\0\0", 8);
  const Bytes file = make_png({32, 32}, PNG_COLOR_TYPE_RGBA, repeated(red_and_hidden_green, 512));
  EXPECT_THAT(read_png(png_stand_in(file, kSmaller)).pixels, Each(Pixel{255, 0, 0, 128}));
}

RC_GTEST_PROP(StandIn, InterlacingAndDepthChangeNothing, (uint64_t seed)) {
  const ImageSize size{*rc::gen::inRange(1U, 70U), *rc::gen::inRange(1U, 70U)};
  const Bytes samples = test::noise(size.area() * 4, seed);
  Bytes deep;
  for (const char sample : samples) deep.append(2, sample);
  const Bytes expected = png_stand_in(make_png(size, PNG_COLOR_TYPE_RGBA, samples), kBlurred);
  RC_ASSERT(png_stand_in(make_png(size, PNG_COLOR_TYPE_RGBA, deep, 16, PNG_INTERLACE_ADAM7), kBlurred) == expected);
  RC_ASSERT(read_png(expected).size == size);
}

RC_GTEST_PROP(StandIn, ThePaletteKeepsOpaqueAndInvisiblePixelsSo, (const std::vector<Pixel>& pixels)) {
  const PaletteImage result = reduce_colours({{static_cast<uint32_t>(pixels.size()), 1}, pixels});
  RC_ASSERT(result.colours.size() <= 16U);
  for (size_t i = 0; i < pixels.size(); ++i) {
    const uint8_t alpha = result.colours.at(result.indexes[i])[kAlpha];
    RC_ASSERT((alpha == 0) == (pixels[i][kAlpha] == 0));
    RC_ASSERT((alpha == 255) == (pixels[i][kAlpha] == 255));
  }
}

TEST(StandIn, AJpegKeepsItsPicture) {
  for (const J_COLOR_SPACE colours : {JCS_YCbCr, JCS_GRAYSCALE}) {
    for (const StandInRule& rule : {kSmaller, kBlurred}) {
      const Decoded image = read_jpeg(jpeg_stand_in(make_jpeg({75, 150}, colours), rule));
      EXPECT_EQ(image.size, rule.kind == Kind::smaller_image ? (ImageSize{8, 16}) : (ImageSize{75, 150}));
      EXPECT_EQ(image.grey, colours == JCS_GRAYSCALE);
      EXPECT_NEAR(image.pixels.front()[0], 200, 8);
      EXPECT_NEAR(image.pixels.back()[0], 40, 8);
    }
  }
}

TEST(StandIn, AnImageCutShortIsAnError) {
  const Bytes png = make_png({20, 20}, PNG_COLOR_TYPE_GRAY, test::noise(400, 1));
  for (size_t size = 0; size < png.size() - 20; ++size) {
    EXPECT_THAT([&] { png_stand_in(png.substr(0, size), kSmaller); }, fails(Fault::invalid, "damaged PNG"));
  }
  const Bytes jpeg = make_jpeg({40, 40}, JCS_YCbCr);
  for (size_t size = 0; size < jpeg.size(); ++size) {
    EXPECT_THAT([&] { jpeg_stand_in(jpeg.substr(0, size), kSmaller); }, fails(Fault::invalid, "damaged JPEG"));
  }
}

TEST(StandIn, AHugeImageIsRefusedAtItsHeader) {
  Bytes jpeg = make_jpeg({8, 8}, JCS_GRAYSCALE);
  jpeg.replace(jpeg.find("\xff\xc2") + 5, 4, "\xf0\xf0\xf0\xf0");
  EXPECT_THAT([&] { jpeg_stand_in(jpeg, kSmaller); }, fails(Fault::invalid, "61680 x 61680 pixels are over the limit"));
}

TEST(StandIn, GoesByContentAndOnlyWhereItSaves) {
  const test::TempFolder folder;
  const auto make = [&](ByteView bytes) { return make_stand_in(kSmaller, {}, "a.jpg", folder.write("a.jpg", bytes)); };
  const StandIn made = make(make_png({64, 64}, PNG_COLOR_TYPE_GRAY, test::noise(4096, 1))).value();
  EXPECT_TRUE(is_png(made.bytes) && made.paddable);
  EXPECT_FALSE(make(make_png({4, 4}, PNG_COLOR_TYPE_GRAY, test::noise(16, 1))));
  EXPECT_THAT([&] { make("text"); }, fails(Fault::invalid, "made for: PNG, JPEG"));
}

TEST(StandIn, AnArtistsFileIsTakenAsItIs) {
  const test::TempFolder folder;
  folder.write("lod/a/b.mesh", "few triangles");
  const StandInRule rule{.kind = Kind::supplied, .file = "lod/{path}"};
  const Config config{.folder = folder.path()};
  const StandIn made = make_stand_in(rule, config, "a/b.mesh", "").value();
  EXPECT_EQ(made.bytes, "few triangles");
  EXPECT_FALSE(made.paddable);
  EXPECT_THAT([&] { make_stand_in(rule, config, "c.mesh", ""); }, fails(Fault::invalid, "lod/c.mesh"));
  EXPECT_EQ(stand_in_recipe(rule, {}), 0U);
}

TEST(StandIn, RecipesDifferWithKindAndPixels) {
  EXPECT_NE(stand_in_recipe(kSmaller, {}), stand_in_recipe(kBlurred, {}));
  EXPECT_NE(stand_in_recipe(kSmaller, {}), stand_in_recipe({.kind = Kind::smaller_image, .pixels = 17}, {}));
}

}  // namespace
}  // namespace sprout::ops
