#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/format/chunk.hpp"

namespace sprout::downloader {

// Cuts one transfer's stream of bytes into its pieces, passing over the gaps.
class Assembler {
 public:
  // `start` is what an earlier transfer got of the first piece.
  Assembler(std::vector<Location> pieces, Bytes start)
      : pieces_(std::move(pieces)), bytes_(std::move(start)), position_(pieces_.front().offset + bytes_.size()) {}

  // What is still to come.
  Range range() const { return {position_, pieces_.back().end()}; }

  void feed(ByteView bytes, const std::function<void(const Location&, Bytes)>& on_piece) {
    while (!bytes.empty() && next_ < pieces_.size()) {
      const Location& piece = pieces_[next_];
      const bool in_gap = position_ < piece.offset;
      const ByteView part = bytes.substr(0, (in_gap ? piece.offset : piece.end()) - position_);
      bytes.remove_prefix(part.size());
      position_ += part.size();
      if (in_gap) continue;
      bytes_.reserve(piece.wire_size);
      bytes_ += part;
      if (position_ == piece.end()) on_piece(pieces_[next_++], std::exchange(bytes_, {}));
    }
  }

  // The piece that was cut off, with its bytes so far.
  std::optional<std::pair<Location, Bytes>> take_partial() {
    if (bytes_.empty()) return std::nullopt;
    return std::pair(pieces_[next_], std::exchange(bytes_, {}));
  }

 private:
  std::vector<Location> pieces_;
  Bytes bytes_;
  uint64_t position_;
  size_t next_ = 0;
};

}  // namespace sprout::downloader
