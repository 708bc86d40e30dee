#pragma once

#include "core/format/json.hpp"
#include "core/format/pack_index.hpp"

namespace sprout::ops::simulation {

struct SizedFile {
  std::string path;
  uint64_t bytes = 0;
};
SPROUT_JSON(SizedFile, path, bytes)

// The files that have a part or a stand-in in the boot set, by what their chunks there cost, largest first. A chunk
// counts for the first file that has it.
std::vector<SizedFile> boot_files(const Manifest& manifest, const PackIndex& index,
                                  const std::function<uint64_t(const LocatedChunk&)>& cost);

}  // namespace sprout::ops::simulation
