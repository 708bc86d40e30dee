#include "server_tools/publish/pack_order.hpp"

#include <algorithm>
#include <unordered_set>

namespace sprout::ops {
namespace {

constexpr size_t kMaxBootRanges = 20;

// A run of chunks that players fetch together.
struct Section {
  std::vector<Chunk*> chunks;
  bool repacked = false;  // written whole, in packs of its own, which an unchanged section shares with the last release
};

// The requests that the chunks would take where they lie now. The new ones will lie together.
size_t count_ranges(const std::vector<Chunk*>& chunks) {
  std::vector<Location> stored;
  for (const Chunk* chunk : chunks) {
    if (chunk->location) stored.push_back(*chunk->location);
  }
  std::ranges::sort(stored);
  size_t ranges = stored.size() < chunks.size() ? 1 : 0;
  for (size_t i = 0; i < stored.size(); ++i) {
    if (i == 0 || stored[i - 1].pack != stored[i].pack || stored[i - 1].end() != stored[i].offset) ++ranges;
  }
  return ranges;
}

// Every level of every file, in the order of a background fill.
std::vector<Piece> fill_order(const Build& build) {
  std::vector<Piece> pieces;
  for (size_t i = 0; i < build.entries.size(); ++i) {
    for (size_t level = 0; level < build.entries[i].levels.size(); ++level) pieces.push_back({i, level});
  }
  std::ranges::stable_sort(pieces, {}, [&](const Piece& piece) {
    const EntryDraft& entry = build.entries[piece.entry];
    return std::tuple<bool, Priority, const std::vector<std::string>&>(piece.level == 0, entry.priority, entry.tags);
  });
  return pieces;
}

std::array<Section, 3> plan_sections(const Build& build, std::span<const BootPiece> boot,
                                     const std::optional<TracedUse>& traced, ChunkTable& table) {
  std::unordered_set<const Chunk*> placed;
  const auto place = [&](Section& section, const std::vector<Chunk*>& chunks) {
    std::ranges::copy_if(chunks, std::back_inserter(section.chunks),
                         [&](const Chunk* chunk) { return placed.insert(chunk).second; });
  };
  const auto chunks_of = [&](const Piece& piece) { return table.chunks_of(piece.entry, piece.level, piece.range); };

  Section first;
  place(first, table.dictionaries());
  for (const BootPiece& each : boot) place(first, chunks_of(each.piece));
  first.repacked = traced || count_ranges(first.chunks) > kMaxBootRanges;
  Section predicted{.repacked = traced.has_value()};
  for (const Piece& piece : traced ? traced_pieces(*traced) : std::vector<Piece>()) place(predicted, chunks_of(piece));
  Section rest;
  for (const Piece& piece : fill_order(build)) place(rest, chunks_of(piece));
  return {std::move(first), std::move(predicted), std::move(rest)};
}

}  // namespace

void write_packs(const Build& build, std::span<const BootPiece> boot, const std::optional<TracedUse>& traced,
                 ChunkTable& table, PackWriter& packs) {
  std::array<Section, 3> sections = plan_sections(build, boot, traced, table);
  uint64_t total = 0;
  for (Section& section : sections) {
    if (!section.repacked)
      std::erase_if(section.chunks, [](const Chunk* chunk) { return chunk->location.has_value(); });
    total += decoded_size(section.chunks);
  }

  Progress progress("Packing", total);
  std::vector<std::pair<Chunk*, Slot>> slots;
  for (const Section& section : sections) {
    table.each_wire(section.chunks, [&](Chunk& chunk, ByteView wire) {
      slots.emplace_back(&chunk, packs.add(wire));
      progress.advance(chunk.ref.size);
    });
    if (section.repacked) packs.flush();
  }
  packs.flush();
  for (const auto& [chunk, slot] : slots) {
    chunk->location = packs.locate(slot);
    chunk->wire_size = slot.wire_size;
  }
}

}  // namespace sprout::ops
