#pragma once

#include <deque>
#include <functional>

#include "downloader/apply/site.hpp"

namespace sprout::downloader {

// Where chunks are believed to lie in files on this machine. What is read is hashed, or what a delta makes of it is, so
// a wrong belief only costs a download. Add, then sort; after that it is thread-safe.
class LocalChunks {
 public:
  // Some files, which go by numbers, as their paths would take more memory than all else.
  enum class Source : uint8_t {};
  Source add_source(std::function<std::string(size_t file)> path_of);
  // A list's entries, at a site.
  Source add_source(const Site& site, const PlacedFiles& files);

  void add(Source source, size_t file, uint64_t offset, const ChunkRef& chunk);
  // The chunks lie end to end from the file's start.
  void add(Source source, size_t file, std::span<const ChunkRef> chunks);
  void add(Source source, size_t file, const ChunkList& chunks);
  void sort();

  bool has(ShortHash hash) const;
  // Unchecked. Returns false if one is not known.
  bool append_bases(std::span<const ShortHash> hashes, Bytes& bases) const;

  struct Wanted {
    Hash hash;
    std::span<char> room;  // of the chunk's size
  };
  // Returns the indices of those that have no intact copy. Many at once are read and hashed faster.
  std::vector<size_t> read(std::span<const Wanted> chunks) const;

 private:
  struct Spot {
    ShortHash hash;
    uint64_t offset;
    uint32_t file;
    uint32_t size : 24;
    uint32_t source : 8;
  };

  struct Read {
    const Spot* spot;
    char* to;
  };

  const Spot* find(ShortHash hash, ptrdiff_t copy) const;
  void read_unchecked(std::span<const Read> reads) const;

  std::vector<std::function<std::string(size_t)>> sources_;
  std::deque<Spot> spots_;  // which grows without a second copy
};

}  // namespace sprout::downloader
