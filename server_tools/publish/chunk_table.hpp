#pragma once

#include <deque>
#include <unordered_map>

#include "core/hash_index.hpp"
#include "core/progress.hpp"
#include "server_tools/publish/build_reader.hpp"
#include "server_tools/publish/effort.hpp"
#include "server_tools/publish/spool.hpp"
#include "server_tools/repo/pack_writer.hpp"

namespace sprout::ops {

// One distinct chunk of the new release.
struct Chunk {
  ChunkRef ref;
  uint32_t number = 0;               // in its table
  uint32_t wire_size = 0;            // zero until it is known
  std::optional<Location> location;  // where the repo has it
  bool just_packed = false;          // by this publish, so its pack may not be stored yet
  std::optional<FilePlace> place;
  std::optional<uint64_t> spooled;  // where its wire bytes wait
};

// Some chunks of one table.
class ChunkSet {
 public:
  bool contains(const Chunk* chunk) const { return chunk->number < members_.size() && members_[chunk->number]; }
  // Returns whether it is new.
  bool insert(const Chunk* chunk);

 private:
  std::vector<bool> members_;
};

uint64_t decoded_size(const std::vector<Chunk*>& chunks);
// Whether the entry is a file that is small enough for that.
bool takes_dictionary(const Build& build, size_t entry);

// The release's chunks, and their bytes from wherever they are cheapest: the repo, the spool or the build.
// A Chunk never moves. Const calls are thread-safe.
class ChunkTable {
 public:
  ChunkTable(const Build& build, Repo& repo, Effort effort)
      : build_(build), repo_(repo), effort_(effort), spool_(repo) {}

  // Null if the build has had it before.
  Chunk* add(const ChunkRef& ref, const FilePlace& place);
  // A chunk that is in no file of the build, such as a stand-in's.
  Chunk& add_made(const ChunkRef& ref, ByteView wire);
  // A chunk that the repo has. It keeps the first location that it is given.
  Chunk& add_stored(const LocatedChunk& located);
  Chunk* find(const Hash& hash);
  const Chunk* find(const Hash& hash) const;
  Chunk& at(const Hash& hash);
  // The chunks of a level that overlap `range`.
  std::vector<Chunk*> chunks_of(size_t entry, size_t level, Range range = kWholeFile);
  const std::deque<Chunk>& all() const { return chunks_; }
  const Build& build() const { return build_; }

  // Lists a dictionary for the layout. The last one listed is what small files are compressed with.
  void add_dictionary(Chunk& chunk);
  const std::vector<Chunk*>& dictionaries() const { return dictionaries_; }
  Effort effort() const { return effort_; }
  // zstd's, for that effort.
  int level() const;

  Bytes read(const Chunk& chunk) const;
  // The wire bytes, at this effort, for a chunk of this entry.
  Bytes encode(size_t entry, ByteView bytes) const;
  // Visits the chunks' wire bytes in order, making them on all cores.
  void each_wire(const std::vector<Chunk*>& chunks, const std::function<void(Chunk&, ByteView)>& visit) const;
  // Makes the chunks' wire sizes known, and keeps the work for later.
  void measure(std::vector<Chunk*> chunks);
  // The same, for wire bytes that are at hand.
  void spool(Chunk& chunk, ByteView wire);

 private:
  std::optional<uint32_t> number_of(const Hash& hash) const;
  Chunk& find_or_add(const ChunkRef& ref);
  void check_stored(const Chunk& chunk, ByteView wire) const;
  std::vector<Bytes> wires_of(std::span<Chunk* const> chunks) const;
  Bytes make_wire(const Chunk& chunk, BuildReader& files) const;

  const Build& build_;
  Repo& repo_;
  Effort effort_;
  std::deque<Chunk> chunks_;
  HashIndex numbers_;
  size_t likely_next_ = 0;                                             // for at()
  std::unordered_map<const LevelDraft*, std::vector<uint64_t>> ends_;  // of each chunk, in levels read by range
  std::vector<Chunk*> dictionaries_;
  std::vector<DecodingDictionary> decoding_;
  std::optional<EncodingDictionary> encoding_;
  Spool spool_;
};

}  // namespace sprout::ops
