#include "server_tools/stand_ins/ktx2.hpp"

#include <numeric>

#include "server_tools/gltf/raw.hpp"
#include "server_tools/stand_ins/mips.hpp"

namespace sprout::ops {
namespace {

constexpr uint32_t kBasisLz = 1;
constexpr uint32_t kLastKnownScheme = 3;  // zlib
constexpr uint64_t kBasisHeaderSize = 20;
constexpr uint64_t kBasisImageSize = 20;
constexpr uint64_t kBlockOffset = 16;  // in the format descriptor
constexpr uint32_t kMaxLayers = 16'384;

struct Header {
  std::array<char, 12> magic;
  uint32_t format, type_size, width, height, depth, layers, faces, mips, scheme;
  uint32_t descriptor_offset, descriptor_size, values_offset, values_size;
  uint64_t global_offset, global_size;
};
static_assert(sizeof(Header) == 80);

struct MipPlace {
  uint64_t offset, size, decoded_size;
};

struct Block {
  std::array<uint8_t, 4> sides_less_one;
  uint8_t bytes;
};

// BasisLZ keeps a record of each image, from the largest level on, ahead of its code books.
Bytes global_data(ByteView file, const Header& header, uint32_t dropped) {
  const ByteView global = slice(file, header.global_offset, header.global_size);
  if (header.scheme != kBasisLz) return Bytes(global);
  uint64_t images = 0;
  for (uint32_t mip = 0; mip < dropped; ++mip) {
    images += uint64_t{std::max(1U, header.layers)} * header.faces * mip_side(header.depth, mip);
  }
  const size_t skipped = slice(global, 0, kBasisHeaderSize + images * kBasisImageSize).size();
  return Bytes(global.substr(0, kBasisHeaderSize)).append(global.substr(skipped));
}

// Returns where the part lies, or zero for none.
size_t append(Bytes& file, ByteView part, size_t alignment) {
  if (part.empty()) return 0;
  pad(file, alignment);
  return file.append(part).size() - part.size();
}

}  // namespace

Bytes ktx2_stand_in(ByteView file, const StandInRule& rule) {
  const auto real = load<Header>(file);
  if (real.scheme > kLastKnownScheme)
    fail(Fault::invalid, "its supercompression, {}, is not one that Sprout knows", real.scheme);
  if (std::max(real.layers, real.depth) > kMaxLayers || real.faces > 6) fail(Fault::invalid, "its header is damaged");
  const ByteView descriptor = slice(file, real.descriptor_offset, real.descriptor_size);
  const auto block = load<Block>(descriptor, kBlockOffset);
  const uint32_t dropped = mips_to_drop({real.width, real.height}, real.mips,
                                        {block.sides_less_one[0] + 1U, block.sides_less_one[1] + 1U}, rule.pixels);
  if (dropped == 0) return Bytes(file);

  Header header = real;
  for (uint32_t* side : {&header.width, &header.height, &header.depth}) {
    if (*side != 0) *side = mip_side(*side, dropped);  // zero says that there is no such dimension
  }
  header.mips -= dropped;
  Bytes smaller(sizeof(Header) + header.mips * sizeof(MipPlace), '\0');
  header.descriptor_offset = static_cast<uint32_t>(append(smaller, descriptor, 4));
  header.values_offset = static_cast<uint32_t>(append(smaller, slice(file, real.values_offset, real.values_size), 4));
  const Bytes global = global_data(file, real, dropped);
  header.global_offset = append(smaller, global, 8);
  header.global_size = global.size();
  store(smaller, 0, header);

  const size_t alignment = real.scheme == 0 ? std::lcm<size_t, size_t>(std::max<size_t>(block.bytes, 1), 4) : 1;
  for (size_t mip = header.mips; mip-- > 0;) {
    auto place = load<MipPlace>(file, sizeof(Header) + (mip + dropped) * sizeof(MipPlace));
    place.offset = append(smaller, slice(file, place.offset, place.size), alignment);
    store(smaller, sizeof(Header) + mip * sizeof(MipPlace), place);
  }
  return smaller;
}

}  // namespace sprout::ops
