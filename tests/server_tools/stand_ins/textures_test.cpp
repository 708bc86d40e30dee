#include "server_tools/gltf/raw.hpp"
#include "server_tools/stand_ins/dds.hpp"
#include "server_tools/stand_ins/ktx2.hpp"
#include "tests/support/support.hpp"

// Each stand-in must equal the file that would have been written for the smaller texture.
namespace sprout::ops {
namespace {

using test::fails;

const StandInRule kRule{.pixels = 16};

struct Shape {
  uint32_t width, height, mips;

  // Of 4 x 4 blocks. It depends only on the level's own size.
  Bytes mip(uint32_t level, size_t block_size, uint64_t layer = 0) const {
    const size_t across = std::max(1U, width >> level);
    const size_t down = std::max(1U, height >> level);
    return test::noise((across + 3) / 4 * ((down + 3) / 4) * block_size, across * 100 + layer);
  }
};

Bytes words(std::initializer_list<uint32_t> values) {
  Bytes bytes;
  for (const uint32_t value : values) bytes += bytes_of(value);
  return bytes;
}

// DXT1; or with `cubes`, an array of BC7 cube maps.
Bytes make_dds(Shape shape, uint32_t cubes = 0) {
  const size_t block = cubes > 0 ? 16 : 8;
  Bytes file = "DDS " + words({124, 0xa1007, shape.height, shape.width,
                               static_cast<uint32_t>(shape.mip(0, block).size()), 0, shape.mips});
  file.append(44, '\0').append(words({32, 4})).append(cubes > 0 ? "DX10" : "DXT1").append(40, '\0');
  if (cubes > 0) file += words({98, 3, 4, cubes, 0});
  for (uint32_t layer = 0; layer < std::max(1U, cubes * 6); ++layer) {
    for (uint32_t level = 0; level < shape.mips; ++level) file += shape.mip(level, block, layer);
  }
  return file;
}

Bytes make_ktx2(Shape shape, bool basis) {
  const Bytes descriptor = words({44, 0, 2 | 40 << 16, 0, 0x0303, basis ? 0U : 16U, 0, 0, 0, 0, 0});
  const Bytes values = words({8}).append("a\0value\0", 8);
  Bytes global = basis ? test::noise(20, 1) : "";
  for (uint32_t level = 0; basis && level < shape.mips; ++level) global += shape.mip(level, 20).substr(0, 20);
  if (basis) global += "code books";
  const uint32_t start = 80 + 24 * shape.mips;
  Bytes file = "\xabKTX 20\xbb\r\n\x1a\n" +
               words({0, 1, shape.width, shape.height, 0, 0, 1, shape.mips, basis ? 1U : 0U, start, 44, start + 44, 12,
                      basis ? start + 56 : 0, 0, static_cast<uint32_t>(global.size()), 0});
  file.resize(start);
  file += descriptor + values + global;
  for (uint32_t level = shape.mips; level-- > 0;) {
    pad(file, basis ? 1 : 16);
    const Bytes mip = shape.mip(level, 16);
    store(file, 80 + size_t{24} * level, std::array<uint64_t, 3>{file.size(), mip.size(), basis ? 0 : mip.size()});
    file += mip;
  }
  return file;
}

TEST(Textures, LoseTheirLargestMips) {
  for (const uint32_t cubes : {0U, 2U}) {
    EXPECT_TRUE(dds_stand_in(make_dds({128, 64, 8}, cubes), kRule) == make_dds({16, 8, 5}, cubes));
  }
  for (const bool basis : {false, true}) {
    EXPECT_TRUE(ktx2_stand_in(make_ktx2({128, 64, 8}, basis), kRule) == make_ktx2({16, 8, 5}, basis));
  }
}

TEST(Textures, KeepWholeBlocksOnTopAndGoNoFurtherThanTheirMips) {
  EXPECT_TRUE(dds_stand_in(make_dds({240, 160, 8}), kRule) == make_dds({60, 40, 6}));
  EXPECT_TRUE(ktx2_stand_in(make_ktx2({128, 128, 2}, false), kRule) == make_ktx2({64, 64, 1}, false));
  EXPECT_THAT([] { dds_stand_in(make_dds({64, 64, 1}), kRule); }, fails(Fault::invalid, "no mip levels"));
}

TEST(Textures, DamageToAnyHeaderByteIsRefusedOrHarmless) {
  for (const Bytes& whole : {make_dds({64, 64, 7}, 1), make_ktx2({64, 64, 7}, true)}) {
    const auto make = is_dds(whole) ? dds_stand_in : ktx2_stand_in;
    EXPECT_THAT([&] { make(whole.substr(0, 300), kRule); }, fails(Fault::invalid, "cut short"));
    for (size_t at = 0; at < 300; ++at) {
      Bytes file = whole;
      file[at] = '\xff';
      try {
        EXPECT_LT(make(file, kRule).size(), 2 * file.size()) << at;
      } catch (const Error& error) {
        EXPECT_EQ(error.fault(), Fault::invalid);
      }
    }
  }
}

}  // namespace
}  // namespace sprout::ops
