#include "server_tools/stand_ins/mips.hpp"

#include <algorithm>
#include <bit>

#include "core/error.hpp"

namespace sprout::ops {

uint32_t mips_to_drop(ImageSize size, uint32_t mips, ImageSize block, uint32_t pixels) {
  check_image_size(size);
  const uint32_t longest = std::max(size.width, size.height);
  if (size.width == 0 || mips > static_cast<uint32_t>(std::bit_width(kMaxImageSide))) {
    fail(Fault::invalid, "its header is damaged");
  }
  if (mips < 2 && longest > pixels) fail(Fault::invalid, "it has no mip levels to take one from; save it with them");
  const auto has_whole_blocks = [&](uint32_t mip) {
    return mip_side(size.width, mip) % block.width == 0 && mip_side(size.height, mip) % block.height == 0;
  };
  uint32_t dropped = 0;
  while (dropped + 1 < mips && mip_side(longest, dropped) > pixels) ++dropped;
  while (dropped > 0 && has_whole_blocks(0) && !has_whole_blocks(dropped)) --dropped;
  return dropped;
}

}  // namespace sprout::ops
