#include "downloader/apply/contents.hpp"

#include "core/codec/chunker.hpp"
#include "core/codec/fixed_cuts.hpp"
#include "core/crypto/sha256_each.hpp"

namespace sprout::downloader {

namespace {

constexpr size_t kHashedAtOnce = 800'000;

std::vector<Hash> hashes_of(ByteView bytes, std::span<const ChunkRef> chunks) {
  std::vector<ByteView> parts;
  for (const ChunkRef& chunk : chunks) {
    parts.push_back(bytes.substr(0, chunk.size));
    bytes.remove_prefix(chunk.size);
  }
  return sha256_each(parts);
}

}  // namespace

bool holds(const std::string& path, const ChunkList& chunks) try {
  const os::File file(path, os::Open::read);
  bool same = file.info().size == chunks.size;
  thread_local Bytes bytes(kHashedAtOnce + kMaxChunkSize, '\0');
  std::vector<ChunkRef> run;
  Range unread{0, 0};
  chunks.each([&](const ChunkRef& chunk, const char*) {
    if (!same) return;
    run.push_back(chunk);
    unread.end += chunk.size;
    if (unread.size() < kHashedAtOnce && unread.end < chunks.size) return;
    same = file.read_at(unread.begin, std::span(bytes).first(unread.size())) == unread.size() &&
           std::ranges::equal(hashes_of(bytes, run), run, {}, {}, &ChunkRef::hash);
    unread.begin = unread.end;
    run.clear();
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
    std::vector<ByteView> parts;
    while (rest.size() > (last ? 0 : kLargestChunk)) {
      parts.push_back(rest.substr(0, fixed.chunk_size_at(offset, rest)));
      rest.remove_prefix(parts.back().size());
      offset += parts.back().size();
    }
    const std::vector<Hash> hashes = sha256_each(parts);
    for (size_t i = 0; i < parts.size(); ++i) chunks.push_back({hashes[i], static_cast<uint32_t>(parts[i].size())});
  }
  return chunks;
} catch (const Error&) {
  return {};
}

}  // namespace sprout::downloader
