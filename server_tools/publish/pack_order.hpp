#pragma once

#include "server_tools/publish/boot_set.hpp"
#include "server_tools/publish/history.hpp"

namespace sprout::ops {

// Writes the chunks that the repo lacks, and repacks others where that saves requests or room, in the order
// that players fetch them. Afterwards every chunk has a location, which is durable once `packs` is flushed.
void write_packs(const Build& build, std::span<const BootPiece> boot, const std::optional<TracedUse>& traced,
                 const History& history, ChunkTable& table, PackWriter& packs);

}  // namespace sprout::ops
