#include "downloader/apply/local_chunks.hpp"

#include <algorithm>

#include "core/crypto/sha256.hpp"
#include "core/log/log.hpp"
#include "core/os/file.hpp"

namespace sprout::downloader {
namespace {

// A run of zeros has thousands of copies, which are not all worth trying.
constexpr int kCopiesTried = 4;

}  // namespace

void LocalChunks::add(std::string path, std::span<const ChunkRef> chunks) {
  uint64_t offset = 0;
  for (const ChunkRef& chunk : chunks) {
    if (chunk.hash != Hash())
      spots_.push_back({short_hash(chunk.hash), offset, chunk.size, static_cast<uint32_t>(paths_.size())});
    offset += chunk.size;
  }
  paths_.push_back(std::move(path));
}

void LocalChunks::sort() { std::ranges::sort(spots_, {}, &Spot::hash); }

bool LocalChunks::has(ShortHash hash) const { return std::ranges::binary_search(spots_, hash, {}, &Spot::hash); }

std::optional<Bytes> LocalChunks::read(ShortHash hash) const { return read(hash, {}); }

std::optional<Bytes> LocalChunks::read(const Hash& hash) const { return read(short_hash(hash), hash.view()); }

std::optional<Bytes> LocalChunks::read(ShortHash hash, ByteView prefix) const {
  auto spot = std::ranges::lower_bound(spots_, hash, {}, &Spot::hash);
  for (int tried = 0; tried < kCopiesTried && spot != spots_.end() && spot->hash == hash; ++tried, ++spot) {
    try {
      Bytes bytes(spot->size, '\0');
      os::File(paths_[spot->file], os::Open::read).read_at(spot->offset, bytes);
      const Hash found = sha256(bytes);
      if (short_hash(found) == hash && found.view().starts_with(prefix)) return bytes;
    } catch (const Error& error) {
      log_error("{}", error.what());
    }
  }
  return std::nullopt;
}

}  // namespace sprout::downloader
