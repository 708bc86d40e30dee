#pragma once

#include "core/format/chunk_table.hpp"
#include "downloader/store/index.hpp"

namespace sprout::downloader {

struct Recovered {
  Index index;
  ChunkTable table;
};

// Brings the index into line with the segments, and the table with the index, whatever was lost, cut short or damaged.
// After a clean exit it reads no segment and writes nothing.
Recovered recover_store(const std::string& store);

}  // namespace sprout::downloader
