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

const LocalChunks::Spot* LocalChunks::find(ShortHash hash, ptrdiff_t copy) const {
  const auto first = std::ranges::lower_bound(spots_, hash, {}, &Spot::hash);
  return spots_.end() - first > copy && first[copy].hash == hash ? &first[copy] : nullptr;
}

// Neighbours take one call. What cannot be read is left as it was.
void LocalChunks::read_unchecked(std::span<const Read> reads) const {
  const auto same_file = [](const Spot& a, const Spot& b) { return a.source == b.source && a.file == b.file; };
  std::optional<os::File> file;
  const Spot* opened = nullptr;
  for (auto next = reads.begin(); next != reads.end();) {
    const auto [spot, to] = *next;
    size_t size = 0;
    while (next != reads.end() && same_file(*next->spot, *spot) && next->spot->offset == spot->offset + size &&
           next->to == to + size) {
      size += next++->spot->size;
    }
    try {
      if (opened == nullptr || !same_file(*opened, *spot)) {
        file = os::File(sources_[spot->source](spot->file), os::Open::read);
        opened = spot;
      }
      file.value().read_at(spot->offset, {to, size});
    } catch (const Error& error) {
      log_error("{}", error.what());
    }
  }
}

bool LocalChunks::append_bases(std::span<const ShortHash> hashes, Bytes& bases) const {
  std::vector<Read> reads;
  size_t size = 0;
  for (const ShortHash hash : hashes) {
    const Spot* spot = find(hash, 0);
    if (spot == nullptr) return false;
    reads.push_back({spot, nullptr});
    size += spot->size;
  }
  bases.resize(bases.size() + size);
  char* to = std::span(bases).last(size).data();
  for (Read& read : reads) read.to = std::exchange(to, to + read.spot->size);
  read_unchecked(reads);
  return true;
}

std::vector<size_t> LocalChunks::read(std::span<const Wanted> chunks) const {
  std::vector<size_t> lacking(chunks.size());
  std::iota(lacking.begin(), lacking.end(), 0);
  for (int copy = 0; copy < kCopiesTried && !lacking.empty(); ++copy) {
    std::vector<Read> reads;
    std::vector<ByteView> copies;
    for (const size_t i : lacking) {
      const auto& [hash, room] = chunks[i];
      const Spot* spot = find(short_hash(hash), copy);
      if (spot != nullptr && spot->size == room.size()) reads.push_back({spot, room.data()});
      copies.emplace_back(room.data(), room.size());
    }
    if (reads.empty()) break;
    read_unchecked(reads);
    const std::vector<Hash> found = sha256_each(copies);
    std::vector<size_t> wrong;
    for (size_t k = 0; k < lacking.size(); ++k) {
      if (found[k] != chunks[lacking[k]].hash) wrong.push_back(lacking[k]);
    }
    lacking = std::move(wrong);
  }
  return lacking;
}

}  // namespace sprout::downloader
