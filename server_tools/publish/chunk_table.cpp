#include "server_tools/publish/chunk_table.hpp"

#include <array>

#include "core/codec/quick.hpp"
#include "server_tools/publish/batches.hpp"
#include "server_tools/repo/merged_reads.hpp"
#include "server_tools/repo/release_reader.hpp"

namespace sprout::ops {
namespace {

constexpr uint64_t kMaxDictionaryFile = 32'000;
constexpr size_t kWorthAnOpen = 8'000;  // fewer bytes are sooner spooled than read from their file again

Bytes read_place(const Chunk& chunk, BuildReader& files) {
  Bytes bytes(chunk.ref.size, '\0');
  files.read(chunk.place.value(), bytes);
  return bytes;
}

}  // namespace

bool ChunkSet::insert(const Chunk* chunk) {
  if (contains(chunk)) return false;
  if (chunk->number >= members_.size()) members_.resize(2 * size_t{chunk->number} + 1);
  members_[chunk->number] = true;
  return true;
}

uint64_t decoded_size(const std::vector<Chunk*>& chunks) {
  uint64_t size = 0;
  for (const Chunk* chunk : chunks) size += chunk->ref.size;
  return size;
}

bool takes_dictionary(const Build& build, size_t entry) {
  return build.entries[entry].kind == os::FileKind::file && build.sources[entry].info.size <= kMaxDictionaryFile;
}

int ChunkTable::level() const {
  // The second is the first that weighs each choice, and takes matches of three bytes.
  constexpr std::array kLevels = {kQuickLevel, 14, 19};
  return kLevels.at(static_cast<size_t>(effort_));
}

std::optional<uint32_t> ChunkTable::number_of(const Hash& hash) const {
  return numbers_.find(hash.head(), [&](uint32_t number) { return chunks_[number].ref.hash == hash; });
}

Chunk& ChunkTable::find_or_add(const ChunkRef& ref) {
  const auto next = static_cast<uint32_t>(chunks_.size());
  const uint32_t found =
      numbers_.add(ref.hash.head(), next, [&](uint32_t number) { return chunks_[number].ref.hash == ref.hash; });
  return found == next ? chunks_.emplace_back(Chunk{ref, next}) : chunks_[found];
}

Chunk* ChunkTable::add(const ChunkRef& ref, const FilePlace& place) {
  Chunk& chunk = find_or_add(ref);
  if (chunk.place) return nullptr;
  chunk.place = place;
  return &chunk;
}

Chunk& ChunkTable::add_made(const ChunkRef& ref, ByteView wire) {
  Chunk& chunk = find_or_add(ref);
  if (chunk.wire_size == 0) spool(chunk, wire);
  return chunk;
}

Chunk& ChunkTable::add_stored(const LocatedChunk& located) {
  Chunk& chunk = find_or_add(located.chunk);
  if (!chunk.location) {
    chunk.location = located.location;
    chunk.wire_size = located.location.wire_size;
    chunk.spooled.reset();  // it may be encoded another way
  }
  return chunk;
}

Chunk* ChunkTable::find(const Hash& hash) {
  const std::optional<uint32_t> number = number_of(hash);
  return number ? &chunks_[*number] : nullptr;
}

const Chunk* ChunkTable::find(const Hash& hash) const {
  const std::optional<uint32_t> number = number_of(hash);
  return number ? &chunks_[*number] : nullptr;
}

// Chunks are mostly asked for in the order that they were cut in, and a look-up misses the processor's cache twice.
Chunk& ChunkTable::at(const Hash& hash) {
  if (likely_next_ == chunks_.size() || chunks_[likely_next_].ref.hash != hash) likely_next_ = number_of(hash).value();
  return chunks_[likely_next_++];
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
  encoding_.emplace(bytes, level());
  dictionaries_.push_back(&chunk);
}

Bytes ChunkTable::read(const Chunk& chunk) const {
  BuildReader files(build_);
  if (chunk.place) return read_place(chunk, files);
  return decode_checked({chunk.ref, chunk.location.value_or(Location())},
                        chunk.spooled ? make_wire(chunk, files) : read_wire(repo_, chunk.location.value()), decoding_);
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
  ChunkSet seen;
  std::erase_if(chunks, [&](const Chunk* chunk) { return chunk->wire_size > 0 || !seen.insert(chunk); });
  Progress progress("Compressing for the boot set", decoded_size(chunks));
  each_wire(chunks, [&](Chunk& chunk, ByteView wire) {
    spool(chunk, wire);
    progress.advance(chunk.ref.size);
  });
}

std::vector<Bytes> ChunkTable::wires_of(std::span<Chunk* const> chunks) const {
  const bool is_remote = !repo_.folder();
  BuildReader files(build_);
  std::vector<Bytes> wires(chunks.size());
  std::vector<size_t> stored;
  std::vector<Location> locations;
  for (size_t i = 0; i < chunks.size(); ++i) {
    const Chunk& chunk = *chunks[i];
    // Compressing again spares a download, unless the repo's copy was made another way.
    if (!chunk.location || (chunk.place && (is_remote || chunk.just_packed))) wires[i] = make_wire(chunk, files);
    if (!chunk.location || wires[i].size() == chunk.location->wire_size) continue;
    stored.push_back(i);
    locations.push_back(*chunk.location);
  }
  visit_wires(repo_, locations, [&](size_t k, ByteView wire) {
    check_stored(*chunks[stored[k]], wire);
    wires[stored[k]] = wire;
  });
  return wires;
}

// So that damage does not spread. The checksum of the build's copy shows that sooner than the hash does.
void ChunkTable::check_stored(const Chunk& chunk, ByteView wire) const {
  if (chunk.place) {
    thread_local Bytes buffer(kMaxChunkSize, '\0');
    const std::span<char> bytes(buffer.data(), chunk.ref.size);
    if (decode_chunk(wire, bytes, decoding_) && checksum({bytes.data(), bytes.size()}) == chunk.place->checksum) return;
  }
  decode_checked({chunk.ref, chunk.location.value()}, wire, decoding_);
}

Bytes ChunkTable::make_wire(const Chunk& chunk, BuildReader& files) const {
  if (chunk.spooled) return spool_.read(*chunk.spooled, chunk.wire_size);
  Bytes bytes = read_place(chunk, files);
  const bool was_raw = chunk.wire_size == chunk.ref.size;
  if (was_raw) return bytes;
  return encode(chunk.place.value().entry, bytes);
}

Bytes ChunkTable::encode(size_t entry, ByteView bytes) const {
  const EncodingDictionary* dictionary = encoding_ && takes_dictionary(build_, entry) ? &*encoding_ : nullptr;
  return effort_ == Effort::fast ? encode_quickly(bytes, dictionary) : encode_chunk(bytes, level(), dictionary);
}

void ChunkTable::spool(Chunk& chunk, ByteView wire) {
  const bool is_in_build = chunk.place && wire.size() == chunk.ref.size;
  if (!is_in_build || wire.size() < kWorthAnOpen) chunk.spooled = spool_.add(wire);
  chunk.wire_size = static_cast<uint32_t>(wire.size());
}

}  // namespace sprout::ops
