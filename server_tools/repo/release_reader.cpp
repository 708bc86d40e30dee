#include "server_tools/repo/release_reader.hpp"

#include <algorithm>

#include "core/crypto/sha256.hpp"
#include "server_tools/repo/chunk_cache.hpp"
#include "server_tools/repo/merged_reads.hpp"

namespace sprout::ops {

Bytes read_wire(const Repo& repo, const Location& location) {
  return repo.read_range(pack_object(location.pack), {location.offset, location.end()});
}

Bytes decode_checked(const LocatedChunk& located, ByteView wire, std::span<const DecodingDictionary> dictionaries) {
  Bytes bytes(located.chunk.size, '\0');
  if (!decode_chunk(wire, bytes, dictionaries) || sha256(bytes) != located.chunk.hash) {
    fail(Fault::corrupt, "the repo's {} is damaged; restore it from a backup, or delete it and publish again",
         pack_object(located.location.pack));
  }
  return bytes;
}

ReleaseReader::ReleaseReader(const Repo& repo, const Release& release, const Layout& layout)
    : repo_(repo),
      manifest_(release.manifest, release.lookup, [this](const LocatedChunk& page) { return read(page); }),
      index_(layout.index, [this](const LocatedChunk& page) { return read(page); }) {
  for (const LocatedChunk& dictionary : layout.dictionaries) dictionaries_.emplace_back(read(dictionary));
  if (repo_.cache() == nullptr) return;
  // Page by page, a tree would take a request for every few KB.
  for (const Tree* tree : {&manifest_.tree(), &index_.tree()}) {
    tree->each_level({}, [this](const std::vector<LocatedChunk>& pages) { fetch_ahead(pages); });
  }
}

std::vector<LocatedChunk> ReleaseReader::locate(const Entry& entry, size_t level) const {
  std::vector<LocatedChunk> chunks;
  index_.locate(manifest_, entry, level, kWholeFile, chunks);
  return chunks;
}

void ReleaseReader::each_chunk(const std::function<void(const LocatedChunk&)>& visit) const {
  manifest_.walk([&](const Entry& entry) {
    for (size_t level = 0; level < entry.level_count; ++level) {
      for (const LocatedChunk& located : locate(entry, level)) visit(located);
    }
    return true;
  });
}

Bytes ReleaseReader::read(const LocatedChunk& located) const { return read_joined({&located, 1}); }

Bytes ReleaseReader::read_joined(std::span<const LocatedChunk> chunks) const {
  Bytes joined;
  if (const ChunkCache* cache = repo_.cache()) {
    fetch_ahead(chunks);
    for (const LocatedChunk& each : chunks) joined += cache->find(each.chunk.hash).value();
  } else {
    fetch(chunks, [&](const LocatedChunk&, ByteView bytes) { joined += bytes; });
  }
  return joined;
}

void ReleaseReader::fetch_ahead(std::span<const LocatedChunk> chunks) const {
  ChunkCache& cache = *repo_.cache();
  std::vector<LocatedChunk> missing;
  std::ranges::copy_if(chunks, std::back_inserter(missing),
                       [&](const LocatedChunk& each) { return !cache.has(each.chunk.hash); });
  fetch(missing, [&](const LocatedChunk& each, ByteView bytes) { cache.add(each.chunk.hash, bytes); });
}

void ReleaseReader::fetch(std::span<const LocatedChunk> chunks,
                          const std::function<void(const LocatedChunk&, ByteView)>& visit) const {
  std::vector<Location> locations(chunks.size());
  std::ranges::transform(chunks, locations.begin(), &LocatedChunk::location);
  const std::vector<Bytes> wires = read_wires(repo_, locations);
  for (size_t i = 0; i < chunks.size(); ++i) visit(chunks[i], decode_checked(chunks[i], wires[i], dictionaries_));
}

}  // namespace sprout::ops
