#pragma once

#include "server_tools/deltas/delta_list.hpp"

namespace sprout::ops::deltas {

// A patch from the same old release to an earlier new one.
struct EarlierPatch {
  const Repo& repo;
  std::span<const LocatedChunk> chunk_tables;
};

// Copies those of its deltas that are as good for this change, and settles their targets. So a hotfix makes deltas only
// for what it changed, however far behind the old release is. A patch that is damaged or gone gives what it still has.
void reuse_deltas(const EarlierPatch& earlier, Change& change, DeltaList& list);

}  // namespace sprout::ops::deltas
