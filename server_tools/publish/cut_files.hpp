#pragma once

#include "core/crypto/signing.hpp"
#include "server_tools/publish/bulk_files.hpp"
#include "server_tools/publish/chunk_packer.hpp"

namespace sprout::ops {

// Both read every file on all cores, fill its level 0, and add its chunks to the table. They refuse a copy of `key`.
void cut_files(Build& build, ChunkTable& table, const SigningKey& key);
// For a repo with no release, which lacks every chunk. Small files get a dictionary and are compressed as they are
// read. The bulk goes straight into packs, so the disk need not wait for the rest.
void cut_and_compress(Build& build, ChunkTable& table, const SigningKey& key, const Bulk& bulk, PackWriter& packs);

}  // namespace sprout::ops
