#pragma once

#include "server_tools/publish/boot_set.hpp"

namespace sprout::ops {

// Writes the chunks that the repo lacks, and repacks those that come first where that saves requests, in the order
// that players fetch them. Afterwards every chunk has a location.
void write_packs(const Build& build, std::span<const BootPiece> boot, const std::optional<TracedUse>& traced,
                 ChunkTable& table, PackWriter& packs);

}  // namespace sprout::ops
