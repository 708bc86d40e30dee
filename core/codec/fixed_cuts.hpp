#pragma once

#include <vector>

#include "core/os/file.hpp"

// Where chunks must end in a file whose parts are read and changed one at a time: a paged texture or a zip archive.
// Repos depend on these cuts, as on the chunker's.
namespace sprout {

class FixedCuts {
 public:
  // A damaged file has none, and is cut like any other.
  FixedCuts(const os::File& file, uint64_t file_size);
  explicit FixedCuts(ByteView file);

  // As first_chunk_size(), for the bytes from `offset`.
  size_t chunk_size_at(uint64_t offset, ByteView rest) const;

 private:
  std::vector<uint64_t> cuts_;
};

}  // namespace sprout
