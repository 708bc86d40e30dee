#pragma once

#include <span>

#include "core/format/chunk.hpp"
#include "core/hash_index.hpp"

namespace sprout::downloader {

// Visits each chunk where it first comes.
template <class Visit>
void each_distinct(std::span<const LocatedChunk> chunks, const Visit& visit) {
  HashIndex seen;
  for (uint32_t i = 0; i < chunks.size(); ++i) {
    const Hash& hash = chunks[i].chunk.hash;
    if (seen.add(hash.head(), i, [&](uint32_t other) { return chunks[other].chunk.hash == hash; }) == i)
      visit(chunks[i]);
  }
}

}  // namespace sprout::downloader
