#pragma once

#include "server_tools/deltas/batch.hpp"

namespace sprout::ops::deltas {

struct MadeDelta {
  std::vector<PieceNumber> targets;
  std::vector<PieceNumber> bases;
  Bytes payload;
};

// Cuts a batch into deltas of about 64 KB, each verified by applying it. `level` is zstd's.
std::vector<MadeDelta> group_into_deltas(const Batch& batch, int level);

}  // namespace sprout::ops::deltas
