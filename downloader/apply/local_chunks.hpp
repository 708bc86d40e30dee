#pragma once

#include <optional>
#include <vector>

#include "core/format/chunk.hpp"

namespace sprout::downloader {

// Where chunks are believed to lie in files on this machine. Every read is hashed, so a wrong belief only costs a
// download. Add, then sort; after that it is thread-safe.
class LocalChunks {
 public:
  // `chunks` lie end to end from the file's start. One with a zero hash is a gap.
  void add(std::string path, std::span<const ChunkRef> chunks);
  void sort();

  bool has(ShortHash hash) const;
  std::optional<Bytes> read(ShortHash hash) const;
  std::optional<Bytes> read(const Hash& hash) const;

 private:
  struct Spot {
    ShortHash hash;
    uint64_t offset;
    uint32_t size;
    uint32_t file;
  };

  std::optional<Bytes> read(ShortHash hash, ByteView prefix) const;

  std::vector<std::string> paths_;
  std::vector<Spot> spots_;
};

}  // namespace sprout::downloader
