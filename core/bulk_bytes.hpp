#pragma once

#include "core/os/file.hpp"
#include "core/os/mapping.hpp"

namespace sprout {

// Bytes that may be too many for memory. Past a few megabytes they lie in a mapped file, which the system can page out.
class BulkBytes {
 public:
  // Starts empty. `folder` takes the file, which has no name.
  explicit BulkBytes(std::string folder) : folder_(std::move(folder)) {}
  // What a file holds, which nothing may change meanwhile. Not to be appended to.
  explicit BulkBytes(const os::File& file);

  void append(ByteView bytes);
  uint64_t size() const { return file_size_ + latest_.size(); }
  // Valid until the next call.
  ByteView view();

 private:
  void spill();

  std::string folder_;
  std::optional<os::File> file_;
  std::optional<os::Mapping> mapping_;
  uint64_t file_size_ = 0;
  Bytes latest_;  // what follows the file's bytes
};

}  // namespace sprout
