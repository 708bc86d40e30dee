#include "downloader/apply/local_chunks.hpp"

#include <algorithm>
#include <numeric>

#include "core/crypto/sha256_each.hpp"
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

// Unchecked, and empty where there is no such copy.
std::vector<Bytes> LocalChunks::read_copies(std::span<const ShortHash> hashes, ptrdiff_t copy) const {
  std::vector<Bytes> copies(hashes.size());
  std::optional<os::File> file;
  const Spot* opened = nullptr;
  for (size_t i = 0; i < hashes.size(); ++i) {
    const auto first = std::ranges::lower_bound(spots_, hashes[i], {}, &Spot::hash);
    if (spots_.end() - first <= copy || first[copy].hash != hashes[i]) continue;
    const Spot& spot = first[copy];
    try {
      if (opened == nullptr || opened->source != spot.source || opened->file != spot.file) {
        file = os::File(sources_[spot.source](spot.file), os::Open::read);
        opened = &spot;
      }
      copies[i].resize(spot.size);
      file.value().read_at(spot.offset, copies[i]);
    } catch (const Error& error) {
      log_error("{}", error.what());
    }
  }
  return copies;
}

std::vector<Bytes> LocalChunks::read(std::span<const ShortHash> hashes) const {
  return read(hashes, [&](size_t i, const Hash& found) { return short_hash(found) == hashes[i]; });
}

std::vector<Bytes> LocalChunks::read(std::span<const Hash> hashes) const {
  std::vector<ShortHash> heads(hashes.size());
  std::ranges::transform(hashes, heads.begin(), [](const Hash& hash) { return short_hash(hash); });
  return read(heads, [&](size_t i, const Hash& found) { return found == hashes[i]; });
}

std::vector<Bytes> LocalChunks::read(std::span<const ShortHash> hashes, const IsRight& is_right) const {
  std::vector<Bytes> result(hashes.size());
  std::vector<size_t> lacking(hashes.size());
  std::iota(lacking.begin(), lacking.end(), 0);
  for (int copy = 0; copy < kCopiesTried && !lacking.empty(); ++copy) {
    std::vector<ShortHash> wanted(lacking.size());
    std::ranges::transform(lacking, wanted.begin(), [&](size_t i) { return hashes[i]; });
    std::vector<Bytes> copies = read_copies(wanted, copy);
    const std::vector<Hash> found = sha256_each(std::vector<ByteView>(copies.begin(), copies.end()));
    for (size_t k = 0; k < lacking.size(); ++k) {
      if (is_right(lacking[k], found[k])) result[lacking[k]] = std::move(copies[k]);
    }
    std::erase_if(lacking, [&](size_t i) { return !result[i].empty(); });
  }
  return result;
}

}  // namespace sprout::downloader
