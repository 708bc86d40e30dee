#pragma once

#include "server_tools/publish/chunk_table.hpp"

// Small files share a dictionary, if it saves clearly more than it costs. The same files give the same one.
namespace sprout::ops {

// For a repo with no release, from all the small files, which need not have been cut. Empty if none pays.
Bytes train_first_dictionary(const Build& build, Effort effort);
// From the small files that the repo lacks.
Bytes train_next_dictionary(const ChunkTable& table);
// Does nothing with an empty one.
void list_dictionary(ChunkTable& table, ByteView dictionary);

}  // namespace sprout::ops
