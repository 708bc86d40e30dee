#pragma once

#include "server_tools/publish/chunk_table.hpp"

namespace sprout::ops {

// Trains a dictionary on the small files that the repo lacks, and lists it if it saves clearly more than it costs.
// The same files give the same dictionary.
void train_dictionary(ChunkTable& table);

}  // namespace sprout::ops
