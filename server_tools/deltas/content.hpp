#pragma once

#include "core/hash_index.hpp"
#include "server_tools/repo/release_reader.hpp"

namespace sprout::ops {
class ChunkTable;
}

// A release as one flat list of chunks, each with its file and with who downloads it.
namespace sprout::ops::deltas {

// Chunks of one audience are wanted by the same players at about the same time. Ordered most urgent first.
struct Audience {
  bool after_boot = true;
  bool real = true;  // not a stand-in
  Priority priority = Priority::normal;
  std::vector<std::string> optional_tags;  // those of its tags that a player has to pick
  std::string tags;

  auto operator<=>(const Audience&) const = default;
};

struct Piece {
  LocatedChunk located;
  uint32_t file = 0;
  uint32_t audience = 0;

  const Hash& hash() const { return located.chunk.hash; }
  uint32_t size() const { return located.chunk.size; }
};

using PieceNumber = uint32_t;

// One level of one file.
struct ContentFile {
  std::string path;
  size_t level = 0;
  PieceNumber first = 0;
  PieceNumber end = 0;
};

struct Content {
  std::vector<ContentFile> files;
  std::vector<Piece> pieces;  // file after file; a chunk that is used twice is here twice
  HashIndex firsts;           // of the pieces that hold each chunk
  std::vector<Audience> audiences;
  std::function<Bytes(std::span<const LocatedChunk>)> read_chunks;  // end to end; thread-safe

  void add(const Piece& piece);
  std::optional<PieceNumber> first_with(const Hash& hash) const;
  std::optional<PieceNumber> first_with(ShortHash hash) const;
  bool holds(ShortHash hash) const { return first_with(hash).has_value(); }
  Bytes read(std::span<const PieceNumber> numbers) const;
  const Audience& audience_of(PieceNumber piece) const { return audiences[pieces[piece].audience]; }
};

// A release in one of its layouts.
struct PatchSide {
  Content pages;  // of both trees, with each height of each as a file
  Content files;
  std::vector<LocatedChunk> dictionaries;
};

// Of its files' chunks, those that `local` has are not read from the repo.
PatchSide open_side(const Repo& repo, const Release& release, const Layout& layout, const ChunkTable* local = nullptr);

// Cuts a list of pieces into runs of one audience, of at most `max_size` bytes, that one delta could hold.
std::vector<std::span<const PieceNumber>> cut_into_batches(const Content& content, std::span<const PieceNumber> pieces,
                                                           size_t max_size);

}  // namespace sprout::ops::deltas
