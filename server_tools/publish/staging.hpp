#pragma once

#include "server_tools/publish/boot_set.hpp"

namespace sprout::ops {

// An index, and what its boot stage costs a player.
struct Staging {
  TreeDraft index;
  bool trees_whole = false;
  uint64_t page_size = 0;   // of the manifest and the index, on the wire
  uint64_t chunk_size = 0;  // of the dictionaries and the boot set
};

// Writes the index of chunks that are all in packs. Drops pieces that are not needed from the end of `boot` until the
// exact cost is within the budget.
Staging stage_release(const BootChoice& choice, std::vector<BootPiece>& boot, const std::optional<TracedUse>& traced,
                      ChunkTable& table);

}  // namespace sprout::ops
