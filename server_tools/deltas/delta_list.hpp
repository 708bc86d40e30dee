#pragma once

#include "core/format/patch.hpp"
#include "server_tools/deltas/grouping.hpp"
#include "server_tools/repo/pack_writer.hpp"

namespace sprout::ops::deltas {

// Writes one change's deltas to packs, and then the tables that list them. The open pack is closed after each step.
class DeltaList {
 public:
  DeltaList(const Change& change, PackWriter& packs) : change_(change), packs_(packs) {}

  void add(const MadeDelta& delta);
  void add_tables();
  std::vector<LocatedChunk> tables() const;

 private:
  const Change& change_;
  PackWriter& packs_;
  std::vector<Delta> deltas_;
  std::vector<Slot> slots_;  // of each
  std::vector<std::pair<ChunkRef, Slot>> tables_;
};

}  // namespace sprout::ops::deltas
