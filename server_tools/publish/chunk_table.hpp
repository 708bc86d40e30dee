#pragma once

#include <unordered_map>

#include "core/progress.hpp"
#include "server_tools/publish/build.hpp"
#include "server_tools/repo/pack_writer.hpp"

namespace sprout::ops {

// Where a chunk's bytes were first seen in the build.
struct FilePlace {
  size_t entry = 0;
  uint64_t offset = 0;
  uint64_t checksum = 0;  // by which a second read is seen to differ
};

// One distinct chunk of the new release.
struct Chunk {
  ChunkRef ref;
  uint32_t wire_size = 0;  // zero until it is known
  std::optional<FilePlace> place;
  std::optional<uint64_t> spooled;   // where its wire bytes wait in the temporary file
  std::optional<Location> location;  // where the repo has it
};

uint64_t decoded_size(const std::vector<Chunk*>& chunks);

// The release's chunks, and their bytes from wherever they are cheapest: the repo, the spool or the build.
// A Chunk never moves. Const calls are thread-safe.
class ChunkTable {
 public:
  ChunkTable(const Build& build, Repo& repo, int level) : build_(build), repo_(repo), level_(level) {}

  void add(const ChunkRef& ref, const FilePlace& place);
  // A chunk that is in no file of the build, such as a stand-in's.
  Chunk& add_made(const ChunkRef& ref, ByteView wire);
  // A chunk that the repo has. It keeps the first location that it is given.
  Chunk& add_stored(const LocatedChunk& located);
  Chunk* find(const Hash& hash);
  Chunk& at(const Hash& hash) { return chunks_.at(hash); }
  // The chunks of a level that overlap `range`.
  std::vector<Chunk*> chunks_of(size_t entry, size_t level, Range range = kWholeFile);
  const std::unordered_map<Hash, Chunk>& all() const { return chunks_; }

  // Lists a dictionary for the layout. The last one listed is what small files are compressed with.
  void add_dictionary(Chunk& chunk);
  const std::vector<Chunk*>& dictionaries() const { return dictionaries_; }
  const EncodingDictionary* dictionary() const { return encoding_ ? &*encoding_ : nullptr; }
  bool takes_dictionary(const Chunk& chunk) const;
  int level() const { return level_; }

  Bytes read(const Chunk& chunk) const;
  // Visits the chunks' wire bytes in order, making them on all cores.
  void each_wire(const std::vector<Chunk*>& chunks, const std::function<void(Chunk&, ByteView)>& visit) const;
  // Makes the chunks' wire sizes known, and keeps the work for later.
  void measure(std::vector<Chunk*> chunks);

 private:
  Bytes read_place(const Chunk& chunk, std::optional<os::File>& open) const;
  std::vector<Bytes> wires_of(std::span<Chunk* const> chunks) const;
  Bytes make_wire(const Chunk& chunk, std::optional<os::File>& open) const;
  void spool(Chunk& chunk, ByteView wire);

  const Build& build_;
  Repo& repo_;
  int level_;
  std::unordered_map<Hash, Chunk> chunks_;
  std::unordered_map<const LevelDraft*, std::vector<uint64_t>> ends_;  // of each chunk, in levels read by range
  std::vector<Chunk*> dictionaries_;
  std::vector<DecodingDictionary> decoding_;
  std::optional<EncodingDictionary> encoding_;
  std::optional<os::File> spool_;
  uint64_t spool_size_ = 0;
};

}  // namespace sprout::ops
