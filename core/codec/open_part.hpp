#pragma once

#include <array>

#include "core/codec/copies.hpp"
#include "core/codec/transform.hpp"

namespace sprout {

inline constexpr size_t kMaxPartDepth = 3;

// The bytes of content that some parts hold, at each depth and on each side.
class OpenSizes {
 public:
  OpenSizes() = default;
  OpenSizes(size_t depth, size_t content, size_t old_content);

  // Adds nothing, and returns false, if the sum is more than one delta may open.
  bool try_to_add(const OpenSizes& more);

 private:
  std::array<size_t, 2 * kMaxPartDepth> sizes_{};
};

// A part that the publisher has opened, with the parts inside it.
struct OpenPart {
  const Transform* transform = nullptr;
  Range range;      // in the bytes that hold it; for the caller to set
  Range old{0, 0};  // likewise, if it uses the old part
  Opened opened;    // its cost includes the inner parts'
  Bytes old_content;
  std::vector<OpenPart> inner;
  size_t estimate = 0;  // of its bytes in a delta
  OpenSizes sizes;      // with the inner parts'
};

// About what a stretch of the targets takes in a plain delta. `copies` ascend, and may reach past the stretch.
size_t estimate_plain(ByteView targets, Range stretch, ByteView bases, std::span<const Copy> copies);

// Nothing unless it seems to beat `plain`, which is that estimate.
std::optional<OpenPart> open_part(const Transform& transform, const PartBytes& part, const PartBytes& old, size_t plain,
                                  Transforms transforms, size_t depth = 0);
// Drops the parts of `bytes`, at any depth, that do not close to just what they were. Returns whether any was.
bool drop_unfaithful(std::vector<OpenPart>& parts, ByteView bytes, ByteView old);

inline ByteView slice(ByteView bytes, Range range) {
  return bytes.substr(static_cast<size_t>(range.begin), static_cast<size_t>(range.size()));
}

}  // namespace sprout
