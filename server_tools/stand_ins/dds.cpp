#include "server_tools/stand_ins/dds.hpp"

#include <algorithm>
#include <bit>

#include "server_tools/gltf/raw.hpp"
#include "server_tools/stand_ins/mips.hpp"

namespace sprout::ops {
namespace {

constexpr uint32_t kHasPitch = 0x8;
constexpr uint32_t kHasFourCc = 0x4;
constexpr uint32_t kHasPalette = 0x28;
constexpr uint32_t kCubeFaces = 0xfc00;
constexpr uint32_t kVolume = 0x200000;
constexpr uint32_t kDx10Cube = 0x4;
constexpr uint32_t kDx10Volume = 4;
constexpr uint32_t kMaxLayers = 16'384;

struct Header {
  std::array<uint32_t, 2> magic_and_size;
  uint32_t flags, height, width, pitch, depth, mips;
  std::array<uint32_t, 12> reserved;
  uint32_t format_flags, four_cc, bits;
  std::array<uint32_t, 5> masks_and_caps;
  uint32_t caps2;
  std::array<uint32_t, 3> unused;
};
static_assert(sizeof(Header) == 128);

struct Dx10Header {
  uint32_t format, dimension, flags, layers, flags2;
};

// A run of format numbers that take the same room.
struct Formats {
  uint32_t first, last;
  uint32_t bits;  // of a block
  uint32_t side = 1;
};

constexpr uint32_t code(std::string_view name) {
  return static_cast<uint32_t>(name[0] | name[1] << 8 | name[2] << 16 | name[3] << 24);
}
constexpr Formats blocks(std::string_view name, uint32_t bits) { return {code(name), code(name), bits, 4}; }

constexpr auto kFourCcs = std::to_array<Formats>(
    {blocks("DXT1", 64),  blocks("DXT2", 128), blocks("DXT3", 128), blocks("DXT4", 128), blocks("DXT5", 128),
     blocks("ATI1", 64),  blocks("ATI2", 128), blocks("BC4U", 64),  blocks("BC4S", 64),  blocks("BC5U", 128),
     blocks("BC5S", 128), blocks("RXGB", 128), {36, 36, 64},        {110, 110, 64},      {111, 111, 16},
     {112, 112, 32},      {113, 113, 64},      {114, 114, 32},      {115, 115, 64},      {116, 116, 128}});
constexpr auto kDxgiFormats = std::to_array<Formats>({{1, 4, 128},
                                                      {5, 8, 96},
                                                      {9, 22, 64},
                                                      {23, 47, 32},
                                                      {48, 59, 16},
                                                      {60, 65, 8},
                                                      {67, 67, 32},
                                                      {70, 72, 64, 4},
                                                      {73, 78, 128, 4},
                                                      {79, 81, 64, 4},
                                                      {82, 84, 128, 4},
                                                      {85, 86, 16},
                                                      {87, 93, 32},
                                                      {94, 99, 128, 4},
                                                      {115, 115, 16}});

Formats find_format(std::span<const Formats> known, uint32_t number) {
  const auto found =
      std::ranges::find_if(known, [&](const Formats& run) { return run.first <= number && number <= run.last; });
  if (found == known.end()) fail(Fault::invalid, "its DDS pixel format, {:#x}, is not one that Sprout knows", number);
  return *found;
}

// After the headers come the layers, each with all its mip levels from the largest.
struct Texture {
  explicit Texture(ByteView file) : header(load<Header>(file)) {
    const bool named = (header.format_flags & kHasFourCc) != 0;
    bool volume = (header.caps2 & kVolume) != 0;
    if (named && header.four_cc == code("DX10")) {
      const auto more = load<Dx10Header>(file, std::exchange(start, start + sizeof(Dx10Header)));
      format = find_format(kDxgiFormats, more.format);
      layers = uint64_t{std::max(1U, more.layers)} * ((more.flags & kDx10Cube) != 0 ? 6 : 1);
      volume = more.dimension == kDx10Volume;
    } else {
      format = named ? find_format(kFourCcs, header.four_cc) : Formats{.bits = header.bits};
      layers = static_cast<uint64_t>(std::max(1, std::popcount(header.caps2 & kCubeFaces)));
    }
    depth = volume ? header.depth : 1;
    if ((header.format_flags & kHasPalette) != 0) fail(Fault::invalid, "it is a DDS texture with a palette");
    if (format.bits == 0 || format.bits > 128 || layers > kMaxLayers || depth > kMaxLayers) {
      fail(Fault::invalid, "its header is damaged");
    }
  }

  uint64_t blocks_in(uint32_t side, uint32_t mip) const {
    return (mip_side(side, mip) + format.side - 1) / format.side;
  }
  uint64_t pitch(uint32_t mip) const { return (blocks_in(header.width, mip) * format.bits + 7) / 8; }
  uint64_t plane(uint32_t mip) const { return pitch(mip) * blocks_in(header.height, mip); }
  uint64_t size_of_first(uint32_t mips) const {
    uint64_t size = 0;
    for (uint32_t mip = 0; mip < mips; ++mip) size += plane(mip) * mip_side(depth, mip);
    return size;
  }

  Header header;
  size_t start = sizeof(Header);
  Formats format{};
  uint64_t layers = 1;
  uint32_t depth = 1;
};

}  // namespace

Bytes dds_stand_in(ByteView file, const StandInRule& rule) {
  const Texture texture(file);
  Header header = texture.header;
  const uint32_t side = texture.format.side;
  const uint32_t dropped = mips_to_drop({header.width, header.height}, header.mips, {side, side}, rule.pixels);
  if (dropped == 0) return Bytes(file);
  const uint64_t layer_size = texture.size_of_first(header.mips);
  const uint64_t skipped = texture.size_of_first(dropped);
  header.width = mip_side(header.width, dropped);
  header.height = mip_side(header.height, dropped);
  if (texture.depth > 1) header.depth = mip_side(header.depth, dropped);
  header.mips -= dropped;
  header.pitch =
      static_cast<uint32_t>((header.flags & kHasPitch) != 0 ? texture.pitch(dropped) : texture.plane(dropped));

  Bytes smaller(file.substr(0, texture.start));
  store(smaller, 0, header);
  for (uint64_t layer = 0; layer < texture.layers; ++layer) {
    smaller += slice(file, texture.start + layer * layer_size + skipped, layer_size - skipped);
  }
  return smaller;
}

}  // namespace sprout::ops
