#include "server_tools/repo/release_reader.hpp"

#include "core/crypto/sha256.hpp"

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

Bytes ReleaseReader::read(const LocatedChunk& located) const {
  return decode_checked(located, read_wire(repo_, located.location), dictionaries_);
}

Bytes ReleaseReader::read_joined(std::span<const LocatedChunk> chunks) const {
  Bytes joined;
  for (size_t first = 0, end = 0; first < chunks.size(); first = end) {
    Location run = chunks[first].location;
    for (end = first + 1; end < chunks.size() && chunks[end].location.follows(run); ++end) {
      run.wire_size += chunks[end].location.wire_size;
    }
    const Bytes wire = read_wire(repo_, run);
    BinaryReader in(wire, "a pack");
    for (const LocatedChunk& each : chunks.subspan(first, end - first)) {
      joined += decode_checked(each, in.raw(each.location.wire_size), dictionaries_);
    }
  }
  return joined;
}

}  // namespace sprout::ops
