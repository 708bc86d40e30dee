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

LocalChunks::Source LocalChunks::add_source(std::function<std::string(size_t)> path_of) {
  sources_.push_back(std::move(path_of));
  return static_cast<Source>(sources_.size() - 1);
}

LocalChunks::Source LocalChunks::add_source(const Site& site, const PlacedFiles& files) {
  return add_source([site, files](size_t file) { return site.at(files.path(file)); });
}

void LocalChunks::add(Source source, size_t file, uint64_t offset, const ChunkRef& chunk) {
  spots_.push_back(
      {short_hash(chunk.hash), offset, static_cast<uint32_t>(file), chunk.size, static_cast<uint8_t>(source)});
}

void LocalChunks::add(Source source, size_t file, std::span<const ChunkRef> chunks) {
  uint64_t offset = 0;
  for (const ChunkRef& chunk : chunks) add(source, file, std::exchange(offset, offset + chunk.size), chunk);
}

void LocalChunks::add(Source source, size_t file, const ChunkList& chunks) {
  uint64_t offset = 0;
  chunks.each([&](const ChunkRef& chunk, const char*) {
    add(source, file, std::exchange(offset, offset + chunk.size), chunk);
  });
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
      os::File(sources_[spot->source](spot->file), os::Open::read).read_at(spot->offset, bytes);
      const Hash found = sha256(bytes);
      if (short_hash(found) == hash && found.view().starts_with(prefix)) return bytes;
    } catch (const Error& error) {
      log_error("{}", error.what());
    }
  }
  return std::nullopt;
}

}  // namespace sprout::downloader
