#include "server_tools/repo/release_reader.hpp"

#include <algorithm>

#include "core/crypto/sha256.hpp"
#include "core/crypto/sha256_each.hpp"
#include "server_tools/repo/chunk_cache.hpp"
#include "server_tools/repo/merged_reads.hpp"

namespace sprout::ops {
namespace {

[[noreturn]] void fail_damaged(const LocatedChunk& located) {
  fail(Fault::corrupt, "the repo's {} is damaged; restore it from a backup, or delete it and publish again",
       pack_object(located.location.pack));
}

}  // namespace

Bytes read_wire(const Repo& repo, const Location& location) {
  return repo.read_range(pack_object(location.pack), {location.offset, location.end()});
}

Bytes decode_checked(const LocatedChunk& located, ByteView wire, std::span<const DecodingDictionary> dictionaries) {
  Bytes bytes(located.chunk.size, '\0');
  if (!decode_chunk(wire, bytes, dictionaries) || sha256(bytes) != located.chunk.hash) fail_damaged(located);
  return bytes;
}

std::vector<char*> make_room(std::span<const LocatedChunk> chunks, Bytes& joined) {
  size_t size = 0;
  for (const LocatedChunk& each : chunks) size += each.chunk.size;
  joined.resize(size);
  std::vector<char*> starts;
  starts.reserve(chunks.size());
  char* next = joined.data();
  for (const LocatedChunk& each : chunks) starts.push_back(std::exchange(next, next + each.chunk.size));
  return starts;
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
  read_into(chunks, make_room(chunks, joined));
  return joined;
}

void ReleaseReader::read_into(std::span<const LocatedChunk> chunks, std::span<char* const> outputs) const {
  const ChunkCache* cache = repo_.cache();
  if (cache == nullptr) return fetch(chunks, outputs);
  fetch_ahead(chunks);
  for (size_t i = 0; i < chunks.size(); ++i)
    cache->find(chunks[i].chunk.hash).value().copy(outputs[i], chunks[i].chunk.size);
}

void ReleaseReader::fetch_ahead(std::span<const LocatedChunk> chunks) const {
  ChunkCache& cache = *repo_.cache();
  std::vector<LocatedChunk> missing;
  std::ranges::copy_if(chunks, std::back_inserter(missing),
                       [&](const LocatedChunk& each) { return !cache.has(each.chunk.hash); });
  Bytes joined;
  const std::vector<char*> outputs = make_room(missing, joined);
  fetch(missing, outputs);
  for (size_t i = 0; i < missing.size(); ++i) cache.add(missing[i].chunk.hash, {outputs[i], missing[i].chunk.size});
}

void ReleaseReader::fetch(std::span<const LocatedChunk> chunks, std::span<char* const> outputs) const {
  std::vector<Location> locations(chunks.size());
  std::ranges::transform(chunks, locations.begin(), &LocatedChunk::location);
  std::vector<ByteView> decoded(chunks.size());
  visit_wires(repo_, locations, [&](size_t i, ByteView wire) {
    if (!decode_chunk(wire, {outputs[i], chunks[i].chunk.size}, dictionaries_)) fail_damaged(chunks[i]);
    decoded[i] = {outputs[i], chunks[i].chunk.size};
  });
  const std::vector<Hash> hashes = sha256_each(decoded);
  for (size_t i = 0; i < chunks.size(); ++i) {
    if (hashes[i] != chunks[i].chunk.hash) fail_damaged(chunks[i]);
  }
}

}  // namespace sprout::ops
