#pragma once

#include "core/format/pack_index.hpp"
#include "server_tools/repo/releases.hpp"

namespace sprout::ops {

Bytes read_wire(const Repo& repo, const Location& location);
// A chunk's bytes from its wire form, checked against its hash.
Bytes decode_checked(const LocatedChunk& located, ByteView wire, std::span<const DecodingDictionary> dictionaries = {});

// Sizes `joined` for the chunks end to end, and returns where each begins in it.
std::vector<char*> make_room(std::span<const LocatedChunk> chunks, Bytes& joined);

// Reads a stored release's trees and chunks, checking each. It keeps the pages that it has read. Thread-safe.
class ReleaseReader {
 public:
  ReleaseReader(const Repo& repo, const Release& release, const Layout& layout);

  const Manifest& manifest() const { return manifest_; }
  const PackIndex& index() const { return index_; }
  std::vector<LocatedChunk> locate(const Entry& entry, size_t level = 0) const;
  // Every chunk of every level of every file, in the manifest's order, repeats included.
  void each_chunk(const std::function<void(const LocatedChunk&)>& visit) const;
  // A file's chunk, or a page.
  Bytes read(const LocatedChunk& located) const;
  // Their bytes end to end. Chunks that lie together take one read.
  Bytes read_joined(std::span<const LocatedChunk> chunks) const;
  // The same, each chunk to where `outputs` has room for it.
  void read_into(std::span<const LocatedChunk> chunks, std::span<char* const> outputs) const;

 private:
  // Into the repo's cache.
  void fetch_ahead(std::span<const LocatedChunk> chunks) const;
  void fetch(std::span<const LocatedChunk> chunks, std::span<char* const> outputs) const;

  const Repo& repo_;
  std::vector<DecodingDictionary> dictionaries_;
  Manifest manifest_;
  PackIndex index_;
};

}  // namespace sprout::ops
