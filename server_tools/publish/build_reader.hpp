#pragma once

#include "server_tools/publish/build.hpp"

namespace sprout::ops {

// Where a chunk's bytes were first seen in the build.
struct FilePlace {
  size_t entry = 0;
  uint64_t offset = 0;
  uint64_t checksum = 0;  // by which a second read is seen to differ
};

// Reads chunks from the build again, keeping the last file open. For one thread.
class BuildReader {
 public:
  explicit BuildReader(const Build& build) : build_(build) {}

  // Fails unless the bytes are those that were hashed.
  void read(const FilePlace& place, std::span<char> out) {
    if (!file_ || entry_ != place.entry) file_ = os::File::open_if_exists(build_.path_of(place.entry));
    entry_ = place.entry;
    if (!file_ || file_->read_at(place.offset, out) != out.size() ||
        checksum({out.data(), out.size()}) != place.checksum) {
      build_.fail_changed(place.entry);
    }
  }

 private:
  const Build& build_;
  std::optional<os::File> file_;
  size_t entry_ = 0;
};

}  // namespace sprout::ops
