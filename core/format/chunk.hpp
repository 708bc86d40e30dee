#pragma once

#include <memory>
#include <span>

#include "core/format/binary.hpp"
#include "core/limits.hpp"

struct ZSTD_CDict_s;
struct ZSTD_DDict_s;

// A chunk on the wire is its own bytes, or one zstd frame if that is shorter. A pack is such chunks end to end.
namespace sprout {

struct ChunkRef {
  Hash hash;
  uint32_t size = 0;

  bool operator==(const ChunkRef&) const = default;
};

struct Location {
  PackId pack;
  uint32_t offset = 0;
  uint32_t wire_size = 0;

  uint64_t end() const { return uint64_t{offset} + wire_size; }
  bool follows(const Location& last) const { return pack == last.pack && offset == last.end(); }
  auto operator<=>(const Location&) const = default;
};

struct LocatedChunk {
  ChunkRef chunk;
  Location location;

  bool operator==(const LocatedChunk&) const = default;
};

void write_chunk_ref(BinaryWriter& out, const ChunkRef& chunk);
inline ChunkRef read_chunk_ref(BinaryReader& in) {
  const ChunkRef chunk{in.fixed<Hash>(), in.at_most(kMaxChunkSize)};
  in.require(chunk.size > 0);
  return chunk;
}
void write_location(BinaryWriter& out, const Location& location);
Location read_location(BinaryReader& in);

// A zstd dictionary that small files share, prepared for one level. Thread-safe, like the functions below.
class EncodingDictionary {
 public:
  EncodingDictionary(ByteView dictionary, int level);
  const ZSTD_CDict_s* get() const { return prepared_.get(); }

 private:
  std::shared_ptr<ZSTD_CDict_s> prepared_;
};

class DecodingDictionary {
 public:
  explicit DecodingDictionary(ByteView dictionary);
  uint32_t id() const;
  const ZSTD_DDict_s* get() const { return prepared_.get(); }

 private:
  std::shared_ptr<ZSTD_DDict_s> prepared_;
};

Bytes encode_chunk(ByteView chunk, int level, const EncodingDictionary* dictionary = nullptr);
bool needs_dictionary(ByteView wire, size_t size);
// Fills `out`, which has the chunk's size. Returns false if the bytes are damaged or their dictionary is not given.
bool decode_chunk(ByteView wire, std::span<char> out, std::span<const DecodingDictionary> dictionaries = {});

}  // namespace sprout
