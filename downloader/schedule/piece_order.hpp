#pragma once

#include "core/format/chunk.hpp"

namespace sprout::downloader {

// For maps of many pieces. Each pack's lie together and ascend, as with Location's own order, which is slower.
struct PieceOrder {
  static auto key(const Location& at) {
    uint64_t tail = 0;
    std::memcpy(&tail, at.pack.bytes.data() + sizeof tail, sizeof tail);
    return std::tuple(at.pack.head(), tail, at.offset, at.wire_size);
  }
  bool operator()(const Location& a, const Location& b) const { return key(a) < key(b); }
};

}  // namespace sprout::downloader
