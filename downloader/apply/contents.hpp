#pragma once

#include "core/format/placed_files.hpp"

// What a file on disk holds, found by hashing it. A file that cannot be read holds nothing.
namespace sprout::downloader {

// Whether the file is exactly these chunks.
bool holds(const std::string& path, const ChunkList& chunks);
// Whether the file or link at `path` is still what was placed. A file is read only if its stamp has changed.
bool is_untouched(const std::string& path, const os::FileInfo& info, const PlacedEntry& placed);
// The chunks that publishing the file would make.
std::vector<ChunkRef> cut_file(const std::string& path);

}  // namespace sprout::downloader
