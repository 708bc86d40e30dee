#include "downloader/apply/contents.hpp"

#include "core/codec/chunker.hpp"
#include "core/codec/fixed_cuts.hpp"
#include "core/crypto/sha256.hpp"

namespace sprout::downloader {

bool holds(const std::string& path, const ChunkList& chunks) try {
  const os::File file(path, os::Open::read);
  bool same = file.info().size == chunks.size;
  Bytes bytes;
  uint64_t offset = 0;
  chunks.each([&](const ChunkRef& chunk, const char*) {
    if (!same) return;
    bytes.resize(chunk.size);
    same = file.read_at(offset, bytes) == chunk.size && sha256(bytes) == chunk.hash;
    offset += chunk.size;
  });
  return same;
} catch (const Error&) {
  return false;
}

bool is_untouched(const std::string& path, const os::FileInfo& info, const PlacedEntry& placed) {
  if (info.kind != placed.kind) return false;
  if (info.kind == os::FileKind::link) return os::read_link(path) == placed.link_target;
  return placed.stamp.vouches_for(info) || holds(path, placed.chunks);
}

std::vector<ChunkRef> cut_file(const std::string& path) try {
  const os::File file(path, os::Open::read);
  Bytes buffer(static_cast<size_t>(std::min<uint64_t>(file.info().size, 16 * kLargestChunk)) + kLargestChunk, '\0');
  const FixedCuts fixed(file, file.info().size);
  std::vector<ChunkRef> chunks;
  uint64_t offset = 0;
  for (bool last = false; !last;) {
    ByteView rest(buffer.data(), file.read_at(offset, buffer));
    last = rest.size() < buffer.size() || buffer.size() == kLargestChunk;
    while (rest.size() > (last ? 0 : kLargestChunk)) {
      const ByteView chunk = rest.substr(0, fixed.chunk_size_at(offset, rest));
      chunks.push_back({sha256(chunk), static_cast<uint32_t>(chunk.size())});
      rest.remove_prefix(chunk.size());
      offset += chunk.size();
    }
  }
  return chunks;
} catch (const Error&) {
  return {};
}

}  // namespace sprout::downloader
