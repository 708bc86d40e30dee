#pragma once

#include "core/crypto/signing.hpp"
#include "server_tools/publish/chunk_table.hpp"

namespace sprout::ops {

// Reads every file on all cores, fills its level 0, and adds its chunks to the table. Refuses a copy of `key`.
void cut_files(Build& build, ChunkTable& table, const SigningKey& key);

}  // namespace sprout::ops
