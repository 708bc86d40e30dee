#pragma once

#include <mutex>

#include "core/os/file.hpp"
#include "server_tools/repo/repo.hpp"

namespace sprout::ops {

// Bytes that are put aside for later, in a temporary file once they are many. Thread-safe.
class Spool {
 public:
  explicit Spool(Repo& repo) : repo_(repo) {}

  // Returns where they lie.
  uint64_t add(ByteView bytes);
  // The bytes of one add().
  Bytes read(uint64_t offset, size_t size) const;

 private:
  Repo& repo_;
  mutable std::mutex mutex_;
  std::optional<os::File> file_;
  uint64_t file_size_ = 0;
  Bytes latest_;  // what follows the file's bytes
};

}  // namespace sprout::ops
