#pragma once

#include "server_tools/publish/chunk_table.hpp"

namespace sprout::ops {

// Adds chunks to packs, and tells them where they lie once those have names.
class ChunkPacker {
 public:
  explicit ChunkPacker(PackWriter& packs) : packs_(packs) {}

  void add(Chunk& chunk, ByteView wire) { slots_.emplace_back(&chunk, packs_.add(wire)); }

  void finish() {
    packs_.close_pack();
    for (const auto& [chunk, slot] : std::exchange(slots_, {})) {
      chunk->location = packs_.locate(slot);
      chunk->wire_size = slot.wire_size;
    }
  }

 private:
  PackWriter& packs_;
  std::vector<std::pair<Chunk*, Slot>> slots_;
};

}  // namespace sprout::ops
