#pragma once

#include <optional>

#include "core/format/chunk.hpp"

namespace sprout::downloader {

// A place for chunks other than the store, such as a plain install's files: fetched chunks go there, and deltas find
// bases there. Called from several threads at once.
class Shelf {
 public:
  virtual ~Shelf() = default;

  // Whether this chunk is still to be delivered.
  virtual bool lacks(const Hash& hash) const = 0;
  // Gets a verified, decoded chunk: perhaps twice, or one that it does not lack.
  virtual void take(const ChunkRef& chunk, ByteView bytes) = 0;
  virtual bool has_base(ShortHash hash) const = 0;
  // Empty if the bytes turn out to be gone or changed.
  virtual std::optional<Bytes> read_base(ShortHash hash) const = 0;
};

}  // namespace sprout::downloader
