#pragma once

#include <mutex>
#include <unordered_map>

#include "core/hash.hpp"
#include "core/os/file.hpp"

namespace sprout::ops {

// Checked chunks by their hash, in a temporary file: what several releases share is fetched once. Thread-safe.
class ChunkCache {
 public:
  explicit ChunkCache(std::string folder) : folder_(std::move(folder)) {}

  bool has(const Hash& hash) const;
  std::optional<Bytes> find(const Hash& hash) const;
  void add(const Hash& hash, ByteView bytes);

 private:
  std::string folder_;
  mutable std::mutex mutex_;
  std::optional<os::File> file_;
  uint64_t size_ = 0;
  std::unordered_map<Hash, Range> places_;
};

}  // namespace sprout::ops
