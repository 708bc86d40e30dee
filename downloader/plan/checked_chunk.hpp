#pragma once

#include <optional>

#include "core/format/chunk.hpp"

namespace sprout::downloader {

// A chunk whose bytes have been seen to match its hash.
struct CheckedChunk {
  ChunkRef chunk;
  ByteView bytes;
  ByteView stored = bytes;  // the form for the store: these, or what was downloaded from `origin`
  std::optional<Location> origin;
};

}  // namespace sprout::downloader
