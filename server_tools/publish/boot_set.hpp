#pragma once

#include "server_tools/publish/candidates.hpp"
#include "server_tools/publish/chunk_table.hpp"
#include "server_tools/publish/tree_draft.hpp"

namespace sprout::ops {

// The part of boot_budget that is kept for sprout and sproutd.
inline constexpr uint64_t kProgramsAllowance = 6'000'000;

// The trees go in whole if they take at most a tenth of the budget.
inline bool trees_fit(uint64_t wire_size, uint64_t budget) { return wire_size <= budget / 10; }

struct BootPiece {
  Piece piece;
  uint64_t wire_size = 0;  // of the chunks that no earlier piece holds
};

struct BootChoice {
  const Build& build;
  const TreeDraft& manifest;
  uint64_t budget = 0;
  uint64_t documents = 0;  // what is kept for them
};

// Takes the needed candidates, and then the others in order while they fit. The index does not exist yet, so its size
// is an estimate that stage_release() corrects.
std::vector<BootPiece> choose_boot_set(const BootChoice& choice, std::span<const Piece> candidates, ChunkTable& table);

}  // namespace sprout::ops
