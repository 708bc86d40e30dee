#include "server_tools/publish/chunk_table.hpp"

#include <unordered_set>

#include "server_tools/publish/batches.hpp"
#include "server_tools/repo/merged_reads.hpp"
#include "server_tools/repo/release_reader.hpp"

namespace sprout::ops {
namespace {

constexpr uint64_t kMaxDictionaryFile = 32'000;

}  // namespace

uint64_t decoded_size(const std::vector<Chunk*>& chunks) {
  uint64_t size = 0;
  for (const Chunk* chunk : chunks) size += chunk->ref.size;
  return size;
}

void ChunkTable::add(const ChunkRef& ref, const FilePlace& place) {
  chunks_.try_emplace(ref.hash, Chunk{.ref = ref, .place = place});
}

Chunk& ChunkTable::add_made(const ChunkRef& ref, ByteView wire) {
  Chunk& chunk = chunks_.try_emplace(ref.hash, Chunk{ref}).first->second;
  if (chunk.wire_size == 0) spool(chunk, wire);
  return chunk;
}

Chunk& ChunkTable::add_stored(const LocatedChunk& located) {
  Chunk& chunk = chunks_.try_emplace(located.chunk.hash, Chunk{located.chunk}).first->second;
  if (!chunk.location) {
    chunk.location = located.location;
    chunk.wire_size = located.location.wire_size;
  }
  return chunk;
}

Chunk* ChunkTable::find(const Hash& hash) {
  const auto found = chunks_.find(hash);
  return found != chunks_.end() ? &found->second : nullptr;
}

std::vector<Chunk*> ChunkTable::chunks_of(size_t entry, size_t level, Range range) {
  const LevelDraft& draft = build_.entries[entry].levels.at(level);
  std::span<const ChunkRef> refs = draft.chunks;
  if (range != kWholeFile) {
    std::vector<uint64_t>& ends = ends_[&draft];
    for (size_t i = ends.size(); i < refs.size(); ++i) ends.push_back((i > 0 ? ends.back() : 0) + refs[i].size);
    const auto first = std::ranges::upper_bound(ends, range.begin) - ends.begin();
    const auto last = std::min(std::ranges::lower_bound(ends, range.end) - ends.begin() + 1, std::ssize(ends));
    refs = {refs.begin() + first, refs.begin() + std::max(first, last)};
  }
  std::vector<Chunk*> chunks;
  chunks.reserve(refs.size());
  for (const ChunkRef& ref : refs) chunks.push_back(&at(ref.hash));
  return chunks;
}

void ChunkTable::add_dictionary(Chunk& chunk) {
  if (std::ranges::count(dictionaries_, &chunk) > 0) return;
  const Bytes bytes = read(chunk);
  decoding_.emplace_back(bytes);
  encoding_.emplace(bytes, level_);
  dictionaries_.push_back(&chunk);
}

bool ChunkTable::takes_dictionary(const Chunk& chunk) const {
  return chunk.place && build_.sources[chunk.place->entry].info.size <= kMaxDictionaryFile;
}

Bytes ChunkTable::read(const Chunk& chunk) const {
  std::optional<os::File> open;
  if (chunk.place) return read_place(chunk, open);
  return decode_checked({chunk.ref, chunk.location.value_or(Location())},
                        chunk.spooled ? make_wire(chunk, open) : read_wire(repo_, chunk.location.value()), decoding_);
}

void ChunkTable::each_wire(const std::vector<Chunk*>& chunks,
                           const std::function<void(Chunk&, ByteView)>& visit) const {
  pipeline_in_batches(
      chunks, [](const Chunk* chunk) { return chunk->ref.size; },
      [&](std::span<Chunk* const> batch) { return wires_of(batch); },
      [&](std::span<Chunk* const> batch, const std::vector<Bytes>& wires) {
        for (size_t i = 0; i < batch.size(); ++i) visit(*batch[i], wires[i]);
      });
}

void ChunkTable::measure(std::vector<Chunk*> chunks) {
  std::unordered_set<const Chunk*> seen;
  std::erase_if(chunks, [&](const Chunk* chunk) { return chunk->wire_size > 0 || !seen.insert(chunk).second; });
  Progress progress("Compressing for the boot set", decoded_size(chunks));
  each_wire(chunks, [&](Chunk& chunk, ByteView wire) {
    spool(chunk, wire);
    progress.advance(chunk.ref.size);
  });
}

Bytes ChunkTable::read_place(const Chunk& chunk, std::optional<os::File>& open) const {
  const FilePlace& place = chunk.place.value();
  if (const std::string path = build_.path_of(place.entry); !open || open->path() != path) {
    open = os::File::open_if_exists(path);
  }
  Bytes bytes(chunk.ref.size, '\0');
  if (!open || open->read_at(place.offset, bytes) != bytes.size() || checksum(bytes) != place.checksum) {
    build_.fail_changed(place.entry);
  }
  return bytes;
}

std::vector<Bytes> ChunkTable::wires_of(std::span<Chunk* const> chunks) const {
  std::optional<os::File> open;
  std::vector<Bytes> wires(chunks.size());
  std::vector<size_t> stored;
  std::vector<Location> locations;
  for (size_t i = 0; i < chunks.size(); ++i) {
    const Chunk& chunk = *chunks[i];
    // Compressing again spares a download, unless the repo's copy was made another way.
    if (!chunk.location || (chunk.place && !repo_.folder())) wires[i] = make_wire(chunk, open);
    if (!chunk.location || wires[i].size() == chunk.location->wire_size) continue;
    stored.push_back(i);
    locations.push_back(*chunk.location);
  }
  std::vector<Bytes> read = read_wires(repo_, locations);
  for (size_t k = 0; k < stored.size(); ++k) {
    decode_checked({chunks[stored[k]]->ref, locations[k]}, read[k], decoding_);  // so that damage does not spread
    wires[stored[k]] = std::move(read[k]);
  }
  return wires;
}

Bytes ChunkTable::make_wire(const Chunk& chunk, std::optional<os::File>& open) const {
  if (chunk.spooled) {
    Bytes wire(chunk.wire_size, '\0');
    spool_.value().read_at(*chunk.spooled, wire);
    return wire;
  }
  return encode_chunk(read_place(chunk, open), level_, takes_dictionary(chunk) ? dictionary() : nullptr);
}

void ChunkTable::spool(Chunk& chunk, ByteView wire) {
  if (!spool_) spool_ = os::File::temporary(repo_.scratch_folder());
  spool_->write_at(spool_size_, wire);
  chunk.spooled = spool_size_;
  chunk.wire_size = static_cast<uint32_t>(wire.size());
  spool_size_ += wire.size();
}

}  // namespace sprout::ops
