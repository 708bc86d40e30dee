#pragma once

#include "server_tools/deltas/delta_list.hpp"

namespace sprout::ops::deltas {

// A patch from the same old release to an earlier new one.
struct EarlierPatch {
  const Repo& repo;
  const Content& files;  // of the release that it leads to
  std::span<const LocatedChunk> chunk_tables;
};

// If they would spare most of a long job, copies those of its deltas that are as good for this change, and settles
// their targets. So a hotfix is quick however far behind the old release is. Deltas that are damaged or gone are passed
// over.
void reuse_deltas(const EarlierPatch& earlier, Change& change, DeltaList& list);

}  // namespace sprout::ops::deltas
