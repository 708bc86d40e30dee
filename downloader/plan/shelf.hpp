#pragma once

#include <vector>

#include "downloader/plan/checked_chunk.hpp"

namespace sprout::downloader {

// A place for chunks other than the store, such as a plain install's files: fetched chunks go there, and deltas find
// bases there. Called from several threads at once.
class Shelf {
 public:
  virtual ~Shelf() = default;

  // Whether this chunk is still to be delivered.
  virtual bool lacks(const Hash& hash) const = 0;
  // Gets chunks that cost `downloaded` bytes: perhaps one twice, or one that it does not lack.
  virtual void take(std::span<const CheckedChunk> chunks, uint64_t downloaded) = 0;
  virtual bool has_base(ShortHash hash) const = 0;
  // Returns false if one is not here. Their bytes may have changed, which the hashes of a delta's results then show.
  virtual bool append_bases(std::span<const ShortHash> hashes, Bytes& bases) const = 0;
};

}  // namespace sprout::downloader
