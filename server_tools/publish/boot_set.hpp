#pragma once

#include "server_tools/publish/candidates.hpp"
#include "server_tools/publish/chunk_table.hpp"
#include "server_tools/publish/tree_draft.hpp"

namespace sprout::ops {

// The part of boot_budget that is kept for the programs in an installer. On Windows each holds its own libraries.
inline constexpr uint64_t kProgramsAllowance = 6'000'000;
inline constexpr uint64_t kWindowsProgramsAllowance = 6'700'000;
inline uint64_t programs_allowance(bool windows) { return windows ? kWindowsProgramsAllowance : kProgramsAllowance; }

struct BootPiece {
  Piece piece;
  uint64_t wire_size = 0;  // of the chunks that no earlier piece holds
};

struct BootChoice {
  const Build& build;
  const TreeDraft& manifest;
  uint64_t budget = 0;
  uint64_t documents = 0;  // what is kept for them
  bool traced = false;
  bool mounted = false;  // on some platform

  // Whether the trees go in whole. Without traces nothing tells which pages play needs, so they may take more.
  bool trees_fit(uint64_t wire_size) const { return wire_size <= budget / (traced ? 10 : 3); }
};

// Takes the needed candidates, and then the others in order while they fit. The index does not exist yet, so its size
// is an estimate that stage_release() corrects.
std::vector<BootPiece> choose_boot_set(const BootChoice& choice, std::span<const Piece> candidates, ChunkTable& table);

}  // namespace sprout::ops
