#pragma once

#include "core/crypto/signing.hpp"
#include "server_tools/publish/chunk_packer.hpp"

namespace sprout::ops {

// Reads every file on all cores, fills its level 0, and adds its chunks to the table. Refuses a copy of `key`.
// The entries in `packed`, which may be empty, go into packs as they are read, so the disk need not wait for the rest.
void cut_files(Build& build, ChunkTable& table, const SigningKey& key, const std::vector<bool>& packed,
               PackWriter& packs);

}  // namespace sprout::ops
